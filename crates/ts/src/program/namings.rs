//! The names that a project writes, each with what it resolves to. Locals and parameters name nothing.

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::{Scoping, SemanticBuilder, SymbolId};
use oxc_span::{GetSpan, Span};
use rayon::prelude::*;
use ruling_ir::{Chain, FrontEnd, Name, Named, Naming, Origin, QualifiedName, Style, Wanted};
use rustc_hash::FxHashMap;

use super::{DefId, Namespace, Program, Referent};
use crate::outline::{DEFAULT, Role};
use crate::syntax::{key_name, member_parts, string_value};
use crate::types::Ty;

impl Program {
    pub(crate) fn find_namings(&self, wanted: Wanted) -> Vec<Naming> {
        let of_file = |number: usize| {
            let (file, module) = (&self.files[number], self.module(number));
            let mut imported = self.scope(module).values.keys().chain(self.scope(module).types.keys());
            let may_name = wanted.words.is_empty()
                || wanted.words.iter().any(|word| file.source.text.contains(word))
                || imported.any(|&name| {
                    let found = self
                        .lookup(module, name, Namespace::Types)
                        .filter(|one| one.def().is_none_or(|def| self.file_number(def) as usize != number));
                    found.is_some_and(|found| (wanted.is_meant)(&self.named(self.behind_aliases(found))))
                });
            let find = |tree: &oxc_ast::ast::Program| {
                let scoping = SemanticBuilder::new().build(tree).semantic.into_scoping();
                let (loaded, found) = Default::default();
                let mut finder = Finder { program: self, module, scoping, wanted, field: None, loaded, found };
                finder.visit_program(tree);
                finder.found
            };
            may_name.then(|| file.parse(|tree| find(tree))).flatten().unwrap_or_default()
        };
        (0..self.files.len()).into_par_iter().flat_map_iter(of_file).collect()
    }

    /// `type Props = library.Props` is another name, as an import is.
    fn behind_aliases(&self, referent: Referent) -> Referent {
        let alias =
            referent.def().filter(|&def| matches!(self[def].role, Role::Type(_)) && self[def].members.is_empty());
        match alias.map(|alias| self.declared(alias)) {
            Some(Ty::Foreign(foreign)) => Referent::Foreign(foreign.chain),
            _ => self.unaliased(referent),
        }
    }

    pub(crate) fn named(&self, referent: Referent) -> Named {
        match referent {
            Referent::Def(def) => Named::Own(self.qualified_name(def.function())),
            Referent::Field(def, name) => Named::Own(self.name_of_member(def, name)),
            Referent::Foreign(chain) => Named::Foreign(chain, Style::Function),
        }
    }

    pub(crate) fn name_of_member(&self, def: DefId, name: Name) -> QualifiedName {
        let whole = self.qualified_name(def.function());
        QualifiedName { is_member: true, owner: Some(whole.name), name, ..whole }
    }
}

struct Finder<'p> {
    program: &'p Program,
    module: DefId,
    scoping: Scoping,
    wanted: Wanted<'p>,
    /// The field that is being declared.
    field: Option<Name>,
    /// The locals that hold a module.
    loaded: FxHashMap<SymbolId, Referent>,
    found: Vec<Naming>,
}

impl Finder<'_> {
    /// The innermost definition, or else the file.
    fn item_at(&self, at: Span) -> DefId {
        let program = self.program;
        let holds = |&def: &DefId| match &program[def].role {
            Role::Constructor | Role::New | Role::Injected | Role::Module | Role::Part(..) => false,
            _ => program[def].text.merge(program[def].at).contains_inclusive(at),
        };
        program
            .defs_beside(self.module)
            .filter(holds)
            .min_by_key(|&def| program[def].text.size())
            .unwrap_or(self.module)
    }

    /// False if it is not what is sought.
    fn note(&mut self, referent: Referent, at: Span, item: impl FnOnce(&Self) -> DefId) -> bool {
        let (program, named) = (self.program, self.program.named(self.program.behind_aliases(referent)));
        let is_meant = (self.wanted.is_meant)(&named);
        if is_meant {
            let item = program.qualified_name(item(self).function());
            let gives = self.field.or(Some(item.name).filter(|name| !name.is_empty()));
            self.found.push(Naming { at: program.span(self.module, at), named, item, attributes: Vec::new(), gives });
        }
        is_meant
    }

    /// A name, and the members that are read from it with the places of their ends.
    fn note_path(&mut self, first: &IdentifierReference, members: &[(Name, u32)]) {
        let reference = self.scoping.get_reference(first.reference_id());
        let is_declared =
            reference.symbol_id().map(|symbol| self.scoping.symbol_scope_id(symbol) == self.scoping.root_scope_id());
        let (name, namespace) =
            (Name::from(first.name.as_str()), if reference.is_value() { Namespace::Values } else { Namespace::Types });
        if let Some(module) = reference.symbol_id().and_then(|symbol| self.loaded.get(&symbol)) {
            return self.note_exports(module.clone(), first.span, members);
        }
        let start = match (is_declared, self.program.lookup(self.module, name, namespace)) {
            (Some(false), _) | (Some(true), None) => return,
            (_, Some(found)) => self.program.unaliased(found),
            (None, None) => self.program.value_named(self.module, name),
        };
        self.note_from(start, first.span, members, namespace);
    }

    /// The module itself is noted where it is loaded.
    fn note_exports(&mut self, module: Referent, at: Span, members: &[(Name, u32)]) {
        if !(self.wanted.is_meant)(&self.program.named(module.clone())) {
            self.note_from(module, at, members, Namespace::Values);
        }
    }

    /// The module that a `require` or an `import()` gives.
    fn loaded_by(&self, value: &Expression) -> Option<Referent> {
        let specifier = match value.get_inner_expression() {
            Expression::AwaitExpression(awaited) => return self.loaded_by(&awaited.argument),
            Expression::CallExpression(call) => call.common_js_require()?.value.as_str(),
            Expression::ImportExpression(import) => string_value(&import.source)?,
            _ => return None,
        };
        Some(self.program.required(self.module, specifier.into()))
    }

    fn note_from(&mut self, mut referent: Referent, mut at: Span, members: &[(Name, u32)], namespace: Namespace) {
        for &(name, end) in members {
            if self.note(referent.clone(), at, |this| this.item_at(at)) {
                return;
            }
            let in_module = referent.def().filter(|&def| matches!(self.program[def].role, Role::Module));
            let next = match in_module {
                Some(module) => self.program.export(module, name, namespace),
                None => {
                    self.program.named_member(&referent, name).or_else(|| Some(Referent::Field(referent.def()?, name)))
                }
            };
            let Some(next) = next else { return };
            (referent, at) = (next, Span::new(at.start, end));
        }
        self.note(referent, at, |this| this.item_at(at));
    }

    /// False if it does not start with a name.
    fn note_members<'a>(&mut self, mut value: &'a Expression<'a>, last: Option<(Name, u32)>) -> bool {
        let mut members = Vec::from_iter(last);
        while let Some((object, name, at)) = member_parts(value.get_inner_expression()) {
            members.insert(0, (name, at.end));
            value = object;
        }
        if let Some(module) = self.loaded_by(value) {
            self.note_exports(module, value.span(), &members);
        }
        if let Expression::ImportMeta(meta) = value.get_inner_expression() {
            self.note_from(Referent::import_meta(), meta.span, &members, Namespace::Values);
            return true;
        }
        value.get_identifier_reference().map(|first| self.note_path(first, &members)).is_some()
    }

    fn note_loaded(&mut self, specifier: &str, name: Option<&str>, at: Span, item: impl FnOnce(&Self) -> DefId) {
        let (program, whole) = (self.program, self.program.required(self.module, specifier.into()));
        let member = name.and_then(|name| match whole.def() {
            Some(module) => program.export(module, name.into(), Namespace::Types),
            None => program.named_member(&whole, name.into()),
        });
        self.note(member.unwrap_or(whole), at, item);
    }
}

impl<'a> Visit<'a> for Finder<'_> {
    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        self.note_path(it, &[]);
    }

    fn visit_expression(&mut self, it: &Expression<'a>) {
        let it = self.alloc(it);
        match it {
            Expression::CallExpression(call) if let Some(from) = call.common_js_require() => {
                // At the top of a file it is an import.
                let is_import =
                    matches!(self.program[self.item_at(call.span)].role, Role::Value(crate::outline::Value::Alias));
                self.note_loaded(&from.value, None, call.span, |this| {
                    if is_import { this.module } else { this.item_at(call.span) }
                });
            }
            Expression::ImportExpression(import) if let Some(from) = string_value(&import.source) => {
                self.note_loaded(from, None, import.span, |this| this.item_at(import.span));
            }
            _ if member_parts(it).is_some() && self.note_members(it, None) => {}
            _ => walk::walk_expression(self, it),
        }
    }

    fn visit_static_member_expression(&mut self, it: &StaticMemberExpression<'a>) {
        let it = self.alloc(it);
        if !self.note_members(&it.object, Some((it.property.name.as_str().into(), it.span.end))) {
            walk::walk_static_member_expression(self, it);
        }
    }

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        let it = self.alloc(it);
        walk::walk_variable_declarator(self, it);
        let Some(value) = &it.init else { return };
        let is_local =
            |id: &BindingIdentifier| self.scoping.symbol_scope_id(id.symbol_id()) != self.scoping.root_scope_id();
        let module = self.loaded_by(value);
        match &it.id {
            // At the top of a file it is an import, whose names are noted where they are used.
            _ if module.is_some() && !it.id.get_binding_identifiers().into_iter().all(is_local) => {}
            BindingPattern::BindingIdentifier(id) => self.loaded.extend(module.map(|module| (id.symbol_id(), module))),
            BindingPattern::ObjectPattern(pattern) => {
                let keys = pattern.properties.iter().filter_map(|one| key_name(&one.key));
                keys.for_each(|key| _ = self.note_members(value, Some((key, value.span().end))));
            }
            _ => {}
        }
    }

    fn visit_ts_qualified_name(&mut self, it: &TSQualifiedName<'a>) {
        let (mut members, mut left) = (vec![(it.right.name.as_str().into(), it.span.end)], &it.left);
        while let TSTypeName::QualifiedName(outer) = left {
            members.insert(0, (outer.right.name.as_str().into(), outer.span.end));
            left = &outer.left;
        }
        if let TSTypeName::IdentifierReference(first) = left {
            self.note_path(first, &members);
        }
    }

    fn visit_ts_import_type(&mut self, it: &TSImportType<'a>) {
        let name = if let Some(TSImportTypeQualifier::Identifier(one)) = &it.qualifier {
            Some(one.name.as_str())
        } else {
            None
        };
        self.note_loaded(&it.source.value, name, it.span, |this| this.item_at(it.span));
        walk::walk_ts_import_type(self, it);
    }

    fn visit_jsx_element_name(&mut self, it: &JSXElementName<'a>) {
        match it {
            JSXElementName::Identifier(tag) => {
                let element = Referent::Foreign(Chain::start(tag.name.as_str().into(), Origin::Package));
                self.note(element, tag.span, |this| this.item_at(tag.span));
            }
            JSXElementName::MemberExpression(member)
                if let JSXMemberExpressionObject::IdentifierReference(first) = &member.object =>
            {
                self.note_path(first, &[(member.property.name.as_str().into(), member.span.end)]);
            }
            _ => walk::walk_jsx_element_name(self, it),
        }
    }

    fn visit_import_declaration(&mut self, it: &ImportDeclaration<'a>) {
        let known = self.found.len();
        for specifier in it.specifiers.iter().flatten() {
            let name = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(one) => Some(one.imported.name().as_str()),
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some(DEFAULT),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
            };
            self.note_loaded(&it.source.value, name, specifier.span(), |this| this.module);
        }
        if self.found.len() == known {
            self.note_loaded(&it.source.value, None, it.source.span, |this| this.module);
        }
    }

    fn visit_export_from_declaration(&mut self, it: &ExportFromDeclaration<'a>) {
        for one in &it.specifiers {
            self.note_loaded(&it.source.value, Some(one.local.name().as_str()), one.span, |this| this.module);
        }
    }

    fn visit_export_all_declaration(&mut self, it: &ExportAllDeclaration<'a>) {
        self.note_loaded(&it.source.value, None, it.source.span, |this| this.module);
    }

    fn visit_property_definition(&mut self, it: &PropertyDefinition<'a>) {
        let outer = std::mem::replace(&mut self.field, key_name(&it.key));
        walk::walk_property_definition(self, it);
        self.field = outer;
    }

    fn visit_ts_property_signature(&mut self, it: &TSPropertySignature<'a>) {
        let outer = std::mem::replace(&mut self.field, key_name(&it.key));
        walk::walk_ts_property_signature(self, it);
        self.field = outer;
    }
}
