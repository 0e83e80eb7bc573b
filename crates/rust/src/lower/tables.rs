//! What a call says of a database by how it is written: the text of its SQL, and the names of its tables and columns.

use std::sync::Arc;

use heck::ToSnakeCase;
use ruling_ir::{Call, Callee, Field, FrontEnd, Name, NodeId, Op, Operand, Port, Side, Span, Step, Style, Term};
use smol_str::SmolStr;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

use super::Lowering;
use crate::library::{CallRow, LIBRARY, WRITTEN_NAMES};
use crate::program::{DefId, Quoted};
use crate::types::{Ty, names_of};

/// How many nodes the text of a statement is looked for in.
const MAX_STEPS: usize = 64;

#[derive(Default)]
pub(super) struct Spelt {
    /// The last names of the paths that the receiver and the first argument start with.
    root: Option<Name>,
    first: Option<Name>,
    /// The path of each column that the chain of calls picks. It is empty for any other expression.
    columns: Vec<Vec<SmolStr>>,
}

impl Spelt {
    pub fn of_function(call: &syn::ExprCall) -> Self {
        Self { first: call.args.first().and_then(root_name), ..Self::default() }
    }

    pub fn of_method(call: &syn::ExprMethodCall) -> Self {
        let (mut picked, mut link) = (Vec::new(), call);
        while let Expr::MethodCall(earlier) = &*link.receiver {
            let picks = LIBRARY.columns.picked_by.iter().any(|name| earlier.method == name);
            match earlier.args.first().filter(|_| picks) {
                Some(Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. })) => {
                    picked.extend(elems.iter().rev())
                }
                only => picked.extend(only),
            }
            link = earlier;
        }
        let path = |column: &Expr| {
            if let Expr::Path(written) = column { names_of(&written.path).into_vec() } else { Vec::new() }
        };
        let columns = picked.into_iter().rev().map(path).collect();
        Self { root: root_name(&call.receiver), first: call.args.first().and_then(root_name), columns }
    }
}

impl Lowering<'_> {
    /// The values of the ports that stand for names as they are written.
    pub(super) fn written_names(&mut self, row: &CallRow, spelt: &Spelt, at: Span) -> Vec<(Name, NodeId)> {
        let names = [spelt.root, spelt.first, spelt.first.map(|name| name.to_snake_case().into())];
        let given = WRITTEN_NAMES.into_iter().zip(names).filter_map(|(port, name)| Some((port, name?)));
        let used = given.filter(|(port, _)| row.uses(port));
        used.map(|(port, name)| (port.into(), self.builder.text(name.as_str(), Vec::new(), at))).collect()
    }

    /// Makes a literal of what a row has to read: a number that it takes for a key, and SQL that is made of constants.
    pub(super) fn spell_out(&mut self, row: &CallRow, style: Style, operands: &mut [Operand], at: Span) {
        let is_keyed = row.flows.iter().any(|flow| matches!(flow.from, Term::Part(_, Step::Keyed(Port::Argument(0)))));
        if let Some(key) =
            operands.last_mut().filter(|key| is_keyed && matches!(self.builder[key.value].op, Op::Constant(None)))
        {
            let written = self.program.place(self.builder[key.value].at);
            key.value = self.builder.text(written.text(), Vec::new(), at);
        }
        let Some(text) = operands.get_mut(usize::from(style == Style::Method)).filter(|_| row.takes_sql) else {
            return;
        };
        let (mut quoted, mut steps) = (Quoted::default(), 0);
        self.quote(text.value, &mut quoted, &mut steps);
        if !quoted.from.is_empty() {
            // A change to one of the constants is then seen to concern this body.
            quoted.from.into_iter().for_each(|name| _ = self.builder.add(Op::Constant(None), name));
            text.value = self.text(quoted.text, vec![text.value], at);
        }
    }

    /// Adds the text of a value, with `{}` for each part that is not constant.
    fn quote(&self, value: NodeId, quoted: &mut Quoted, steps: &mut usize) {
        *steps += 1;
        match &self.builder[value].op {
            _ if *steps > MAX_STEPS => quoted.text += "{}",
            Op::Pass(inner) | Op::Copy(inner) | Op::Show(inner, _) | Op::Returned { value: inner, .. } => {
                self.quote(*inner, quoted, steps)
            }
            Op::Static(constant) if self.program.quote_constant(DefId::of(*constant), quoted).is_some() => {}
            Op::Text(text) => {
                for (index, piece) in text.template.splitn(text.holes.len() + 1, "{}").enumerate() {
                    index.checked_sub(1).into_iter().for_each(|hole| self.quote(text.holes[hole], quoted, steps));
                    quoted.text += piece;
                }
            }
            _ => quoted.text += "{}",
        }
    }

    /// Narrows the rows that a call gives to the columns that its chain picks, each under its name and its position.
    pub(super) fn picked_columns(&mut self, rows: NodeId, spelt: &Spelt) -> NodeId {
        let (Op::Returned { call, .. }, at) = (&self.builder[rows].op, self.at(rows)) else { return rows };
        let (call, words) = (*call, &LIBRARY.columns);
        // A local or a constant may hold any columns.
        let is_column = |path: &Vec<SmolStr>| match &path[..] {
            [name] if self.lookup(name).is_some() => false,
            [.., name] => name.contains(char::is_lowercase) && !words.all.iter().any(|all| all == name),
            [] => false,
        };
        if spelt.columns.is_empty() || !spelt.columns.iter().all(is_column) {
            return rows;
        }
        let (mut named, mut placed) = (Vec::new(), Vec::new());
        for (index, (name, above)) in spelt.columns.iter().filter_map(|path| path.split_last()).enumerate() {
            // The name before it is that of a joined table, or another name of the chain's own.
            let table = above.iter().rfind(|name| !words.below_table.iter().any(|below| below == *name));
            let joined = table.map(|table| self.builder.rows_of(call, table.to_string(), at));
            let (rows, field) = (
                self.builder.merge([rows].into_iter().chain(joined).collect()),
                Field::named(name.to_snake_case().into()),
            );
            let value = self.builder.add(Op::Part(rows, field), at);
            named.push((field, value));
            placed.push((Field::element(Some(index)), value));
        }
        let only = if let [(_, only)] = named[..] { Some(only) } else { None };
        let by_name = self.builder.build(named, None, at);
        let row = self.builder.build(placed, Some(by_name), at);
        let value = self.builder.merge(only.into_iter().chain([row]).collect());
        // The error of a query holds none of its columns.
        let value = self.builder.add(Op::Wrap(Side::Success, value), at);
        self.builder.add(Op::Returned { call, value }, at)
    }

    /// The type of its rows may come before the text, and its parameters come after.
    pub(super) fn statement_macro(
        &mut self,
        tokens: proc_macro2::TokenStream,
        event: &Call,
        at: Span,
    ) -> Option<NodeId> {
        let list = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens).ok()?;
        let mut rest = list.iter().skip_while(|one| !matches!(one, Expr::Lit(_)));
        let (Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }), Callee::Foreign(chain)) =
            (rest.next()?, &event.callee)
        else {
            return None;
        };
        let held = match list.first() {
            Some(Expr::Path(written)) => Arc::from([self.types.named(&names_of(&written.path), Vec::new())]),
            _ => Arc::default(),
        };
        let values: Vec<_> = rest.map(|one| self.expression(one)).collect();
        // A lint counts arguments as they are written, so a type and the statement keep their places.
        let constants: Vec<_> = (values.len()..list.len()).map(|_| self.builder.nothing()).collect();
        let operands: Vec<_> = constants.iter().chain(&values).copied().map(Operand::of).collect();
        let result = match ruling_sql::read_access(&text.value()) {
            Some(statement) => {
                let call = self.builder.next_id();
                self.builder.call_row(event.clone(), &[], &operands, at);
                let row = self.builder.statement(call, statement, at);
                let value = self.builder.bind(row, &values, at);
                self.builder.add(Op::Returned { call, value }, at)
            }
            None => self.builder.call_unknown(event.clone(), &operands, at),
        };
        Some(self.typed(result, Ty::Foreign(chain.clone(), held)))
    }
}

/// The last name of the path that a chain of calls starts with. diesel calls every table `table`, below its name.
fn root_name(mut written: &Expr) -> Option<Name> {
    loop {
        written = match written {
            Expr::MethodCall(call) => &call.receiver,
            Expr::Reference(reference) => &reference.expr,
            Expr::Path(path) => {
                return Some(
                    path.path.segments.iter().map(|one| &one.ident).rfind(|&name| name != "table")?.to_string().into(),
                );
            }
            _ => return None,
        };
    }
}
