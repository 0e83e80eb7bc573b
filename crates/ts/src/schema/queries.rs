//! The statements in a file's strings, wherever they are and whether or not they define anything.

use std::cell::OnceCell;
use std::sync::Arc;

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::ScopeFlags;
use rayon::prelude::*;
use ruling_source::Spliced;
use ruling_sql::{Said, may_say, said_in_string, starts_like_sql};

use super::bindings;
use super::constants::{Constants, MAX_DEPTH};
use super::declared::Declared;
use crate::TsFile;
use crate::program::{DefId, Program};
use crate::syntax::key_name;

impl Program {
    /// A list for each file.
    pub fn statements(&self) -> Vec<Vec<Said>> {
        let of_file = |(number, file): (usize, &Arc<TsFile>)| {
            file.parse(|tree| {
                let mut reader = Reader {
                    program: self,
                    module: self.module(number),
                    file,
                    tree,
                    constants: OnceCell::new(),
                    found: Vec::new(),
                };
                reader.visit_program(tree);
                reader.found
            })
        };
        self.files.par_iter().enumerate().filter(|(_, file)| may_say(&file.source.text)).filter_map(of_file).collect()
    }
}

struct Reader<'p, 'a> {
    program: &'p Program,
    module: DefId,
    file: &'p TsFile,
    tree: &'a oxc_ast::ast::Program<'a>,
    /// Few files need them.
    constants: OnceCell<Constants<'p, 'a>>,
    found: Vec<Said>,
}

impl<'p, 'a> Reader<'p, 'a> {
    fn constants(&self) -> &Constants<'p, 'a> {
        self.constants.get_or_init(|| Declared::of(self.program, self.module, self.tree).into_unhidden())
    }

    fn push(&self, text: &mut Spliced, piece: &str, at: u32) {
        text.push(piece, (), self.file.place(at as usize..at as usize + 1).bytes.start);
    }

    /// Its constants are filled in only if one may name a table. Most are values, which are no words of a statement.
    fn read(&mut self, written: &'a Expression<'a>, fill: impl FnOnce(&Self, &mut Spliced)) {
        let mut text = Spliced::default();
        fill(self, &mut text);
        let is_open = text.text().contains("{}");
        let mut said = said_in_string(&self.file.source, &text);
        if said.iter().any(Said::has_unnamed_table) || (is_open && said.is_empty() && starts_like_sql(text.text())) {
            let mut text = Spliced::default();
            self.constants().append(written, &mut text, MAX_DEPTH);
            let filled = said_in_string(&self.file.source, &text);
            said = if filled.is_empty() { said } else { filled };
        }
        self.found.extend(said);
    }

    fn append_template(&self, template: &TemplateLiteral, text: &mut Spliced) {
        for piece in &template.quasis {
            self.push(text, &piece.value.raw, piece.span.start);
            self.push(text, if piece.tail { "" } else { "{}" }, piece.span.end);
        }
    }

    /// Text that is added up, with a hole for whatever else is among it.
    fn append(&self, mut written: &Expression, text: &mut Spliced) {
        let mut pieces = Vec::new();
        while let Expression::BinaryExpression(sum) = written {
            pieces.push(&sum.right);
            written = &sum.left;
        }
        for piece in [written].into_iter().chain(pieces.into_iter().rev()) {
            match piece {
                Expression::StringLiteral(string) => self.push(text, &string.value, string.span.start + 1),
                Expression::TemplateLiteral(template) => self.append_template(template, text),
                other => self.push(text, "{}", oxc_span::GetSpan::span(other).start),
            }
        }
    }
}

impl<'a> Visit<'a> for Reader<'_, 'a> {
    fn visit_expression(&mut self, it: &Expression<'a>) {
        let it = self.alloc(it);
        let mut first = it;
        while let Expression::BinaryExpression(sum) = first
            && sum.operator == BinaryOperator::Addition
        {
            first = &sum.left;
        }
        match first {
            Expression::StringLiteral(_) => self.read(it, |this, text| this.append(it, text)),
            Expression::TemplateLiteral(template) => {
                self.read(it, |this, text| this.append(it, text));
                self.visit_expressions(&template.expressions);
            }
            Expression::TaggedTemplateExpression(tagged) => {
                self.read(it, |this, text| this.append_template(&tagged.quasi, text));
                self.visit_expressions(&tagged.quasi.expressions);
            }
            Expression::CallExpression(call)
                if bindings::has_bindings(call)
                    && std::ptr::eq(first, it)
                    && let Some(text) = bindings::filled(self.constants(), call) =>
            {
                self.found.extend(said_in_string(&self.file.source, &text));
            }
            _ => walk::walk_expression(self, it),
        }
    }

    fn visit_function(&mut self, it: &Function<'a>, flags: ScopeFlags) {
        if !it.name().is_some_and(|name| name == "down") {
            walk::walk_function(self, it, flags);
        }
    }

    fn visit_method_definition(&mut self, it: &MethodDefinition<'a>) {
        if key_name(&it.key).is_none_or(|name| name != "down") {
            walk::walk_method_definition(self, it);
        }
    }

    fn visit_object_property(&mut self, it: &ObjectProperty<'a>) {
        if key_name(&it.key).is_none_or(|name| name != "down") {
            walk::walk_object_property(self, it);
        }
    }

    fn visit_property_definition(&mut self, it: &PropertyDefinition<'a>) {
        if key_name(&it.key).is_none_or(|name| name != "down") {
            walk::walk_property_definition(self, it);
        }
    }

    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        if it.left.get_identifier_name() != Some("down") {
            walk::walk_assignment_expression(self, it);
        }
    }

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        if !it.id.get_identifier_name().is_some_and(|name| name == "down") {
            walk::walk_variable_declarator(self, it);
        }
    }
}
