//! What an expression is known to be, in a form that outlives its tree and so can be handed from file to file.

use std::rc::Rc;

use oxc_ast::ast::*;
use oxc_span::GetSpan;
use ruling_source::{Place, Spliced};
use ruling_sql::Name;

use super::builders::Builder;
use super::constants::{Bound, Constants, HOLE, MAX_DEPTH, argument, field, is_text};
use crate::outline::Role;
use crate::program::{DefId, Referent, Written};
use crate::syntax::{key_name, member_parts, string_value};

/// The expressions that one value may be made of. A definition of another file counts as several, since it is parsed.
const MAX_FUEL: usize = 1 << 14;
const FUEL_FOR_A_NAME: usize = 128;
const FUEL_FOR_A_PARSE: usize = 16;

#[derive(Clone)]
pub(super) enum Known {
    /// With what it comes from.
    Unknown(Place),
    Text(Name),
    /// A text without its holes.
    Partial(Name),
    List(Rc<[Known]>),
    /// The keys and values of a literal, or of the one that a constructor is given.
    Record(Rc<[(Known, Known)]>),
    Function(DefId),
    /// A function that the calling file hands over, and reads itself once it is told the builder.
    Callback(Place),
    Builder(Builder),
}

impl Known {
    pub fn name(&self) -> Option<&Name> {
        if let Self::Text(name) = self { Some(name) } else { None }
    }

    /// By its key or its index.
    pub fn field(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Record(all) => {
                all.iter().rfind(|one| one.0.name().is_some_and(|name| name.text == key)).map(|one| &one.1)
            }
            Self::List(all) => all.get(key.parse::<usize>().ok()?),
            Self::Unknown(_) => Some(self),
            _ => None,
        }
    }
}

/// How far the search for one value has come.
struct Reach<'r> {
    fuel: &'r mut usize,
    depth: usize,
}

impl Reach<'_> {
    fn deeper(&mut self, cost: usize) -> Option<Reach<'_>> {
        *self.fuel = self.fuel.checked_sub(cost)?;
        Some(Reach { fuel: self.fuel, depth: self.depth.checked_sub(1)? })
    }
}

impl<'a> Constants<'_, 'a> {
    pub fn known(&self, written: &'a Expression<'a>) -> Known {
        self.part(written, &[], &mut Reach { fuel: &mut { MAX_FUEL }, depth: MAX_DEPTH })
    }

    /// A name that is known in full.
    pub fn name(&self, written: &'a Expression<'a>) -> Option<Name> {
        self.name_within(written, MAX_DEPTH)
    }

    pub fn name_within(&self, written: &'a Expression<'a>, depth: usize) -> Option<Name> {
        self.part(written, &[], &mut Reach { fuel: &mut { FUEL_FOR_A_NAME }, depth }).name().cloned()
    }

    /// What lies at a path of keys inside a value.
    fn part(&self, written: &'a Expression<'a>, path: &[&str], reach: &mut Reach) -> Known {
        let value = self.value(written);
        let found = reach.deeper(1).and_then(|mut reach| self.worked_out(value, path, &mut reach));
        found.unwrap_or_else(|| Known::Unknown(self.place(value.span())))
    }

    fn worked_out(&self, value: &'a Expression<'a>, path: &[&str], reach: &mut Reach) -> Option<Known> {
        let whole = match value {
            Expression::Identifier(name) => match self.bound_to(&name.name) {
                Some(Bound::Known(known)) => known.clone(),
                Some(_) => return None,
                None => {
                    return self.defined(self.program.value_named(self.module, name.name.as_str().into()), path, reach);
                }
            },
            _ if let Some((object, member, _)) = member_parts(value) => {
                return self.member(object, &member, path, reach);
            }
            Expression::ComputedMemberExpression(member) => {
                let key = match self.value(&member.expression) {
                    Expression::NumericLiteral(index) => index.value.to_string(),
                    key => self.part(key, &[], reach).name()?.text.clone(),
                };
                return self.member(&member.object, &key, path, reach);
            }
            Expression::AwaitExpression(awaited) => return Some(self.part(&awaited.argument, path, reach)),
            Expression::CallExpression(call) if call.callee.is_specific_id("require") => {
                let module = self.program.required(self.module, string_value(argument(call, 0)?)?.into());
                return self.defined(module, path, reach);
            }
            _ if let Some(inner) = path.first().and_then(|key| field(value, key)) => {
                return Some(self.part(inner, &path[1..], reach));
            }
            Expression::CallExpression(call) => self.result(call, reach).or_else(|| self.text(value, reach))?,
            Expression::ArrayExpression(list) => self.list(list, reach),
            Expression::ObjectExpression(object) => self.record(object, reach),
            Expression::NewExpression(new) => match self.part(new.arguments.first()?.as_expression()?, &[], reach) {
                given @ (Known::Record(_) | Known::List(_)) => given,
                _ => return None,
            },
            _ if is_text(value) || matches!(value, Expression::TaggedTemplateExpression(_)) => {
                self.text(value, reach)?
            }
            _ => return None,
        };
        path.iter().try_fold(&whole, |whole, key| whole.field(key)).cloned()
    }

    /// An object that is not known may say less than the name of its member does.
    fn member(&self, object: &'a Expression<'a>, key: &str, path: &[&str], reach: &mut Reach) -> Option<Known> {
        Some(self.part(object, &[&[key], path].concat(), reach)).filter(|found| match found {
            Known::Unknown(source) => source.key() != self.place(self.value(object).span()).key(),
            _ => true,
        })
    }

    fn text(&self, value: &'a Expression<'a>, reach: &Reach) -> Option<Known> {
        let mut text = Spliced::default();
        let is_whole = self.append(value, &mut text, reach.depth);
        let name = Name { text: text.text().replace(HOLE, ""), at: self.place(value.span()) };
        name.text
            .contains(char::is_alphanumeric)
            .then(|| if is_whole { Known::Text(name) } else { Known::Partial(name) })
    }

    fn list(&self, list: &'a ArrayExpression<'a>, reach: &mut Reach) -> Known {
        let mut all = Vec::new();
        for element in &list.elements {
            match element {
                _ if *reach.fuel == 0 => return Known::Unknown(self.place(list.span)),
                ArrayExpressionElement::SpreadElement(more) => match self.part(&more.argument, &[], reach) {
                    Known::List(more) if all.len() < MAX_FUEL => all.extend(more.iter().cloned()),
                    _ => all.push(Known::Unknown(self.place(more.span))),
                },
                _ => all.extend(element.as_expression().map(|one| self.part(one, &[], reach))),
            }
        }
        Known::List(all.into())
    }

    fn record(&self, object: &'a ObjectExpression<'a>, reach: &mut Reach) -> Known {
        let mut all = Vec::new();
        for property in &object.properties {
            let unknown = Known::Unknown(self.place(property.span()));
            match property {
                _ if *reach.fuel == 0 => return Known::Unknown(self.place(object.span)),
                ObjectPropertyKind::SpreadProperty(more) => match self.part(&more.argument, &[], reach) {
                    Known::Record(more) if all.len() < MAX_FUEL => all.extend(more.iter().cloned()),
                    _ => all.push((unknown.clone(), unknown)),
                },
                ObjectPropertyKind::ObjectProperty(one) => {
                    let key = match key_name(&one.key) {
                        Some(key) => Known::Text(Name { text: key.to_string(), at: self.place(one.key.span()) }),
                        None => one.key.as_expression().map_or(unknown, |key| self.part(key, &[], reach)),
                    };
                    all.push((key, self.part(&one.value, &[], reach)));
                }
            }
        }
        Known::Record(all.into())
    }

    fn result(&self, call: &'a CallExpression<'a>, reach: &mut Reach) -> Option<Known> {
        let (object, method, _) = member_parts(&call.callee)?;
        let pick: fn(&(Known, Known)) -> Known = match method.as_str() {
            // Which elements a filter keeps is not known.
            "filter" | "sort" | "toSorted" => return Some(self.part(object, &[], reach)),
            // TypeORM finds a table or a column by its name.
            "freeze" | "getTable" | "findColumnByName" => return Some(self.part(argument(call, 0)?, &[], reach)),
            _ if !object.is_specific_id("Object") => return None,
            "keys" => |entry| entry.0.clone(),
            "values" => |entry| entry.1.clone(),
            "entries" => |entry| Known::List([entry.0.clone(), entry.1.clone()].into()),
            _ => return None,
        };
        match self.part(argument(call, 0)?, &[], reach) {
            Known::Record(all) => Some(Known::List(all.iter().map(pick).collect())),
            other => Some(other),
        }
    }

    /// The same of a definition, which may be another file's.
    fn defined(&self, named: Referent, path: &[&str], reach: &mut Reach) -> Option<Known> {
        let (program, mut reach) = (self.program, reach.deeper(FUEL_FOR_A_PARSE)?);
        let def = match &named {
            Referent::Def(def) => *def,
            Referent::Field(def, key) => {
                return self.defined(Referent::Def(*def), &[&[key.as_str()], path].concat(), &mut reach);
            }
            Referent::Foreign(_) => return None,
        };
        if let Some(member) = path.first().and_then(|key| program.named_member(&named, (*key).into())) {
            return self.defined(member, &path[1..], &mut reach);
        }
        match program[def].role {
            _ if program[def].is_function() => path.is_empty().then_some(Known::Function(def)),
            // An enum has no text of its own.
            Role::Value(_) if program[def].text == program[def].at => {
                let mut variants = program[def].constants.iter().map(|(key, text)| {
                    let key = Name { text: key.to_string(), at: program.file(def).place_of(program[def].at) };
                    (Known::Text(key), Known::Text(self.variant(def, text)))
                });
                match path {
                    [] => {
                        Some(Known::Record(variants.collect::<Rc<_>>())).filter(|_| !program[def].constants.is_empty())
                    }
                    [key] => {
                        variants.nth(program[def].constants.iter().position(|one| one.0 == *key)?).map(|one| one.1)
                    }
                    _ => None,
                }
            }
            Role::Value(_) | Role::Object(_) | Role::Class(_) => program.read(def, |written, slice| {
                let (value, path) = match written {
                    Written::Value(_, value) => (value?, path),
                    Written::Class(class) => (static_field(class, path.first()?)?, &path[1..]),
                    _ => return None,
                };
                Some(Constants::new(program, def, Some(slice)).part(value, path, &mut reach))
            })?,
            _ => None,
        }
    }

    /// The first literal after an enum's name that has a variant's text.
    fn variant(&self, def: DefId, text: &str) -> Name {
        const MAX_ENUM_BYTES: usize = 32 << 10;
        let (file, name) = (self.program.file(def), self.program[def].at);
        let (start, script) = (name.end as usize, file.script());
        let mut found = script[start..script.floor_char_boundary(start + MAX_ENUM_BYTES)]
            .match_indices(text)
            .map(|(at, _)| start + at);
        let is_quoted = |&at: &usize| {
            script[..at].ends_with(['"', '\'', '`']) && script[at + text.len()..].starts_with(['"', '\'', '`'])
        };
        let at =
            found.find(is_quoted).map_or_else(|| file.place_of(name), |at| file.place(at - 1..at + text.len() + 1));
        Name { text: text.to_owned(), at }
    }
}

fn static_field<'a>(class: &'a Class<'a>, name: &str) -> Option<&'a Expression<'a>> {
    class.body.body.iter().find_map(|element| match element {
        ClassElement::PropertyDefinition(one) if key_name(&one.key).is_some_and(|key| key == name) => {
            one.value.as_ref()
        }
        _ => None,
    })
}
