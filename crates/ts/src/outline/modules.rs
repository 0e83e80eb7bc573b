//! Imports, exports and namespaces, in the language's own form and in Node's.

use oxc_ast::ast::*;
use oxc_span::{GetSpan, Span};
use ruling_ir::Name;

use super::collect::Collector;
use super::{Binding, DEFAULT, Role, Scope, WHOLE};
use crate::syntax::{Callable, member_parts};

impl Collector {
    /// False for a statement that only runs.
    pub fn statement<'a>(&mut self, statement: &'a Statement<'a>) -> bool {
        match statement {
            Statement::ImportDeclaration(import) => self.import(import),
            Statement::ExportDeclaration(export) => {
                self.declaration(&export.declaration)
                    .into_iter()
                    .for_each(|name| self.export(&name, Binding::Local(name)));
            }
            Statement::ExportNamedDeclaration(export) => {
                for one in &export.specifiers {
                    self.export(&one.exported.name(), Binding::Local(one.local.name().as_str().into()));
                }
            }
            Statement::ExportFromDeclaration(export) => {
                let from = self.specifier(&export.source);
                for one in &export.specifiers {
                    self.export(&one.exported.name(), Binding::Import(from, Some(one.local.name().as_str().into())));
                }
            }
            Statement::ExportAllDeclaration(export) => match (&export.exported, self.specifier(&export.source)) {
                (Some(name), from) => self.export(&name.name(), Binding::Import(from, None)),
                (None, from) => self.current().stars.push(from),
            },
            Statement::ExportDefaultDeclaration(export) => self.export_default(export),
            Statement::TSExportAssignment(export) => self.export_value(WHOLE, export.span, &export.expression),
            Statement::ExpressionStatement(statement) => return self.assigned_export(&statement.expression).is_some(),
            Statement::EmptyStatement(_) | Statement::TSNamespaceExportDeclaration(_) => {}
            _ => return statement.as_declaration().map(|declaration| self.declaration(declaration)).is_some(),
        }
        true
    }

    fn specifier(&mut self, written: &StringLiteral) -> u32 {
        self.outline.specifiers.push(written.value.as_str().into());
        self.outline.specifiers.len() as u32 - 1
    }

    fn export(&mut self, name: &str, binding: Binding) {
        self.current().exports.insert(name.into(), binding);
    }

    fn import(&mut self, import: &ImportDeclaration) {
        let from = self.specifier(&import.source);
        for one in import.specifiers.iter().flatten() {
            let name = match one {
                ImportDeclarationSpecifier::ImportSpecifier(named) => Some(named.imported.name().as_str().into()),
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some(DEFAULT.into()),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
            };
            self.current().values.insert(one.local().name.as_str().into(), Binding::Import(from, name));
        }
    }

    pub fn import_equals(&mut self, import: &TSImportEqualsDeclaration) -> Vec<Name> {
        let TSModuleReference::ExternalModuleReference(module) = &import.module_reference else { return Vec::new() };
        let (name, from) = (import.id.name.as_str().into(), self.specifier(&module.expression));
        self.current().values.insert(name, Binding::Import(from, Some(WHOLE.into())));
        vec![name]
    }

    fn export_default<'a>(&mut self, export: &'a ExportDefaultDeclaration<'a>) {
        let keyword = Span::sized(export.span.start, "export default".len() as u32);
        let named = |id: &Option<BindingIdentifier>| {
            id.as_ref().map_or((self.file_name, keyword), |id| (Name::from(id.name.as_str()), id.span))
        };
        let (id, def) = match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                let (name, at) = named(&function.id);
                (&function.id, self.function(name, at, Callable::Plain(function)))
            }
            ExportDefaultDeclarationKind::ClassDeclaration(class) => {
                let (name, at) = named(&class.id);
                (&class.id, self.class(name, at, class))
            }
            ExportDefaultDeclarationKind::TSInterfaceDeclaration(interface) => {
                self.interface(interface);
                return self.export(DEFAULT, Binding::Local(interface.id.name.as_str().into()));
            }
            other => {
                return other.as_expression().into_iter().for_each(|value| self.export_value(DEFAULT, keyword, value));
            }
        };
        id.iter().for_each(|id| self.bind(id.name.as_str().into(), def));
        self.export(DEFAULT, Binding::Def(def));
    }

    fn export_value<'a>(&mut self, name: &str, at: Span, value: &'a Expression<'a>) {
        let own_name = match Callable::of(value) {
            Some(Callable::Plain(Function { id: Some(id), .. })) if name == WHOLE => {
                Some((id.name.as_str().into(), id.span))
            }
            _ => (name != DEFAULT && name != WHOLE).then(|| (name.into(), at)),
        };
        let binding = match (value.get_identifier_reference(), own_name.unwrap_or((self.file_name, at))) {
            (Some(other), _) => Binding::Local(other.name.as_str().into()),
            (None, (called, at)) => Binding::Def(self.value(called, at, value)),
        };
        self.export(name, binding);
    }

    /// `module.exports = ..`, `exports.name = ..` and `module.exports.name = ..`.
    fn assigned_export<'a>(&mut self, expression: &'a Expression<'a>) -> Option<()> {
        let Expression::AssignmentExpression(assignment) = expression else { return None };
        let target = assignment.left.as_member_expression().filter(|_| assignment.operator.is_assign())?;
        let (at, name) = target.static_property_info()?;
        let is_exports = |object: &'a Expression<'a>| {
            object.is_specific_id("exports")
                || member_parts(object)
                    .is_some_and(|(module, name, _)| module.is_specific_id("module") && name == "exports")
        };
        match target.object() {
            module if module.is_specific_id("module") && name == "exports" => {
                self.export_value(WHOLE, target.span(), &assignment.right)
            }
            object => is_exports(object).then(|| self.export_value(name, at, &assignment.right))?,
        }
        Some(())
    }

    pub fn namespace<'a>(&mut self, namespace: &'a TSNamespaceDeclaration<'a>) -> Vec<Name> {
        let (name, outer) = (Name::from(namespace.id.name.as_str()), self.scope);
        self.scope = self.outline.scopes.len() as u32;
        let whole = self.add(name, namespace.id.span, namespace.id.span, Role::Module);
        self.outline.scopes.push(Scope { parent: Some(outer), whole, ..Scope::default() });
        match &namespace.body {
            TSNamespaceDeclarationBody::TSModuleBlock(block) => self.statements(&block.body),
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                self.namespace(inner).into_iter().for_each(|name| self.export(&name, Binding::Local(name)));
            }
        }
        self.scope = outer;
        // One that only adds types to a class or a function leaves its name to that.
        self.current().values.entry(name).or_insert(Binding::Def(whole));
        vec![name]
    }
}
