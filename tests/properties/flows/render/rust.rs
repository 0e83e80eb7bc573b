//! A program as Rust.

use fastrand::Rng;

use super::one_of;
use crate::properties::flows::interpret::FUEL;
use crate::properties::flows::program::{Block, Expr, Place, Program, Signature, Statement, Type};

const DECLARATIONS: &str = "use std::collections::BTreeMap; use std::rc::Rc; use std::sync::{Arc, Mutex, mpsc};
#[derive(Clone, Debug)] pub struct Pair { left: String, right: String }
#[derive(Clone)] pub struct Nest { pair: Pair, texts: Vec<String>, cell: Arc<Mutex<String>>, hook: Rc<dyn Fn(String) -> String> }";

/// The items of the program, which may stand in any order.
pub fn items(program: &Program, seed: u64) -> Vec<String> {
    let mut writer = Writer { rng: Rng::with_seed(seed), references: Vec::new() };
    let functions = program.functions.iter().enumerate();
    let functions = functions.map(|(index, (signature, body))| writer.function(index, signature, body));
    [DECLARATIONS.to_owned(), format!("pub fn main() {{ f0({FUEL}); }}")].into_iter().chain(functions).collect()
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Text => "String",
        Type::Pair => "Pair",
        Type::Nest => "Nest",
        Type::Texts => "Vec<String>",
        Type::Pairs => "Vec<Pair>",
        Type::Map => "BTreeMap<u64, String>",
        Type::Outcome => "Result<String, String>",
        Type::Cell => "Arc<Mutex<String>>",
        Type::Channel => "(mpsc::Sender<String>, Rc<mpsc::Receiver<String>>)",
        Type::Closure => "Rc<dyn Fn(String) -> String>",
    }
}

struct Writer {
    rng: Rng,
    /// The variables that are mutable references.
    references: Vec<usize>,
}

impl Writer {
    fn with(&mut self, forms: &[&str], parts: &[&Expr]) -> String {
        let parts: Vec<_> = parts.iter().map(|part| self.expression(part)).collect();
        one_of(&mut self.rng, forms, &parts)
    }

    fn on(&mut self, forms: &[&str], place: &Place, value: &Expr) -> String {
        let parts = [self.place(place), self.expression(value)];
        one_of(&mut self.rng, forms, &parts)
    }

    fn place(&self, Place { variable, fields }: &Place) -> String {
        let is_behind_reference = self.references.contains(variable) && fields.is_empty();
        let start = if is_behind_reference { format!("(*v{variable})") } else { format!("v{variable}") };
        fields.iter().fold(start, |text, field| text + "." + field.1)
    }

    fn function(&mut self, index: usize, signature: &Signature, body: &Block) -> String {
        let taken = signature.parameters.iter().map(|&(id, ty)| format!(", mut v{id}: {}", type_name(ty)));
        let changed = signature.changed.map(|(id, ty)| format!(", v{id}: &mut {}", type_name(ty)));
        self.references.extend(signature.changed.map(|changed| changed.0));
        let parameters: String = taken.chain(changed).collect();
        format!("pub fn f{index}(fuel: u8{parameters}) -> {} {}", type_name(signature.result), self.block(body))
    }

    fn block(&mut self, block: &Block) -> String {
        format!("{{ {}\n({}) }}", self.statements(&block.statements), self.expression(&block.result))
    }

    fn statements(&mut self, statements: &[Statement]) -> String {
        statements.iter().map(|statement| format!("\n{}", self.statement(statement))).collect()
    }

    fn arguments(&mut self, arguments: &[Expr]) -> String {
        arguments.iter().map(|argument| format!(", {}", self.expression(argument))).collect()
    }

    fn statement(&mut self, statement: &Statement) -> String {
        match statement {
            Statement::Let(id, ty, value) => format!("let mut v{id}: {} = {};", type_name(*ty), self.expression(value)),
            Statement::Try(id, value) => format!("let mut v{id} = ({})?;", self.expression(value)),
            Statement::Assign(place, value) => self.on(
                &[
                    "$0 = $1;",
                    "$0 = $1;",
                    "let new = $1; let to = &mut $0; *to = new;",
                    "let new = $1; std::mem::replace(&mut $0, new);",
                ],
                place,
                value,
            ),
            Statement::Append(place, value) => {
                self.on(&["let more = $1; $0 += &more;", "let more = $1; $0.push_str(&more);"], place, value)
            }
            Statement::Push(Type::Map, place, value) => self.on(
                &[
                    "let new = $1; $0.insert(clock::now(), new);",
                    "let new = $1; $0.entry(clock::now()).or_insert(new);",
                ],
                place,
                value,
            ),
            Statement::Push(_, place, value) => {
                self.on(&["let new = $1; $0.push(new);", "let new = $1; $0.extend([new]);"], place, value)
            }
            Statement::EachMut(id, list, body) => {
                self.references.push(*id);
                let parts = [id.to_string(), self.place(list), self.statements(body)];
                one_of(&mut self.rng, &["for v$0 in &mut $1 { $2 }", "for v$0 in $1.iter_mut() { $2 }"], &parts)
            }
            Statement::Store(place, value) => self.on(
                &[
                    "let new = $1; *$0.lock().unwrap() = new;",
                    "let new = $1; if let Ok(mut held) = $0.lock() { *held = new; }",
                ],
                place,
                value,
            ),
            Statement::Send(place, value) => {
                self.on(&["$0.0.send($1).ok();", "$0.0.clone().send($1).ok();"], place, value)
            }
            Statement::Branch(one, other) => {
                let parts = [self.statements(one), self.statements(other)];
                one_of(
                    &mut self.rng,
                    &["if coin::toss() { $0 } else { $1 }", "match coin::toss() { true => { $0 } false => { $1 } }"],
                    &parts,
                )
            }
            Statement::Twice(body) => format!("for _ in 0..2 {{ {} }}", self.statements(body)),
            Statement::Change(callee, arguments, place) => {
                format!(
                    "if fuel > 0 {{ f{callee}(fuel - 1{}, &mut {}); }}",
                    self.arguments(arguments),
                    self.place(place)
                )
            }
            Statement::Sink(sink, value) => format!("println!(\"sink{sink}:{{}}\", {});", self.expression(value)),
        }
    }

    fn expression(&mut self, expression: &Expr) -> String {
        match expression {
            Expr::Innocent => self.with(&["String::new()", "\"plain\".to_owned()"], &[]),
            Expr::Secret => "vault::secret()".to_owned(),
            Expr::Read(place) => format!("{}.clone()", self.place(place)),
            Expr::Concat(one, other) => {
                self.with(&["format!(\"{}{}\", $0, $1)", "($0 + &$1)", "[$0, $1].concat()"], &[one, other])
            }
            Expr::Debug(value) => {
                self.with(&["format!(\"{:?}\", $0)", "({ let shown = $0; format!(\"{shown:#?}\") })"], &[value])
            }
            Expr::Record(ty, values) => {
                let fields = ty
                    .fields()
                    .iter()
                    .zip(values)
                    .map(|(field, value)| format!("{}: {}, ", field.0, self.expression(value)));
                format!("({} {{ {} }})", type_name(*ty), fields.collect::<String>())
            }
            Expr::Collection(Type::Map, element) => self.with(&["BTreeMap::from([(0u64, $0)])"], &[element]),
            Expr::Collection(_, element) => self.with(&["vec![$0]", "Vec::from([$0])"], &[element]),
            Expr::Last(Type::Map, map) => {
                self.with(&["$0.into_values().last().unwrap()", "$0.pop_last().unwrap().1"], &[map])
            }
            Expr::Last(_, list) => {
                self.with(&["$0.pop().unwrap()", "$0.iter().rev().next().unwrap().clone()"], &[list])
            }
            Expr::Success(text) => self.with(&["Ok::<String, String>($0)"], &[text]),
            Expr::Failure(text) => self.with(&["Err::<String, String>($0)", "None::<String>.ok_or($0)"], &[text]),
            Expr::SuccessOf(outcome) => self
                .with(&["$0.unwrap_or_default()", "(match $0 { Ok(good) => good, _ => String::new() })"], &[outcome]),
            Expr::FailureOf(outcome) => self.with(
                &["$0.err().unwrap_or_default()", "(if let Err(bad) = $0 { bad } else { String::new() })"],
                &[outcome],
            ),
            Expr::NewCell(text) => self.with(&["Arc::new(Mutex::new($0))"], &[text]),
            Expr::Load(place) => format!("({{ {}.lock().unwrap().clone() }})", self.place(place)),
            Expr::NewChannel => "({ let (to, from) = mpsc::channel::<String>(); (to, Rc::new(from)) })".to_owned(),
            Expr::Receive(place) => format!("{}.1.try_recv().unwrap_or_default()", self.place(place)),
            Expr::Closure { captures, parameter, body } => {
                let copy = |&variable| {
                    format!("let v{variable} = {}.clone(); ", self.place(&Place { variable, fields: Vec::new() }))
                };
                let (copies, outer) =
                    (captures.iter().map(copy).collect::<String>(), std::mem::take(&mut self.references));
                let body = self.block(body);
                self.references = outer;
                format!(
                    "({{ {copies}Rc::new(move |mut v{parameter}: String| {body}) as {} }})",
                    type_name(Type::Closure)
                )
            }
            Expr::Apply(place, argument) => {
                self.on(&["($0)($1)", "Some($1).map(|given| ($0)(given)).unwrap()"], place, argument)
            }
            Expr::Either(one, other) => self.with(&["(if coin::toss() { $0 } else { $1 })"], &[one, other]),
            Expr::Call(callee, arguments, otherwise) => {
                format!(
                    "(if fuel > 0 {{ f{callee}(fuel - 1{}) }} else {{ {} }})",
                    self.arguments(arguments),
                    self.expression(otherwise)
                )
            }
        }
    }
}
