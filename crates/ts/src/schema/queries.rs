//! The statements in a file's strings, wherever they are and whether or not they define anything.

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::ScopeFlags;
use rayon::prelude::*;
use ruling_source::Spliced;
use ruling_sql::{Said, may_say, said_in_string};

use crate::TsFile;
use crate::program::Program;
use crate::syntax::key_name;

impl Program {
    /// A list for each file.
    pub fn statements(&self) -> Vec<Vec<Said>> {
        let of_file = |file: &TsFile| {
            file.parse(|tree| {
                let mut reader = Reader { file, found: Vec::new() };
                reader.visit_program(tree);
                reader.found
            })
        };
        self.files.par_iter().filter(|file| may_say(&file.source.text)).filter_map(|file| of_file(file)).collect()
    }
}

struct Reader<'f> {
    file: &'f TsFile,
    found: Vec<Said>,
}

impl Reader<'_> {
    fn push(&self, text: &mut Spliced, piece: &str, at: u32) {
        text.push(piece, (), self.file.place(at as usize..at as usize + 1).bytes.start);
    }

    fn read(&mut self, fill: impl FnOnce(&Self, &mut Spliced)) {
        let mut text = Spliced::default();
        fill(self, &mut text);
        self.found.extend(said_in_string(&self.file.source, &text));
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

impl<'a> Visit<'a> for Reader<'_> {
    fn visit_expression(&mut self, it: &Expression<'a>) {
        let mut first = it;
        while let Expression::BinaryExpression(sum) = first
            && sum.operator == BinaryOperator::Addition
        {
            first = &sum.left;
        }
        match first {
            Expression::StringLiteral(_) => self.read(|this, text| this.append(it, text)),
            Expression::TemplateLiteral(template) => {
                self.read(|this, text| this.append(it, text));
                self.visit_expressions(&template.expressions);
            }
            Expression::TaggedTemplateExpression(tagged) => {
                self.read(|this, text| this.append_template(&tagged.quasi, text));
                self.visit_expressions(&tagged.quasi.expressions);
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

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        if !it.id.get_identifier_name().is_some_and(|name| name == "down") {
            walk::walk_variable_declarator(self, it);
        }
    }
}
