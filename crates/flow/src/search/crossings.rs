//! The step from one end of a boundary to the other.

use heck::{ToLowerCamelCase, ToSnakeCase};
use ruling_ir::{Boundary, Field, Op};

use super::Search;
use super::entries::Resume;
use super::paths::{Goal, Path, Setting, Step};
use super::state::Question;
use super::trace::{Hit, Hop};
use crate::boundaries::{Group, OfferId, Sent, table_key};
use crate::facts::{Need, Point};

/// The options under which a wrapper is given a body.
const BODY_OPTIONS: [&str; 3] = ["body", "data", "json"];

/// Finding who sends a request means reading every request. A large search for shown text goes without: such text has
/// seldom been to a client and back.
const SENDERS_BELOW: usize = 50_000;

impl Search<'_, '_, '_> {
    pub(super) fn cross_to_reply(&mut self, from: Point, offer: OfferId, path: Path) {
        // One end may see a stream of chunks where the other sees one text.
        let path = if self.boundary_of(offer) == Some(Boundary::Http) { self.without_elements(path) } else { path };
        self.ask_offer(offer, path, Hop::Crosses(from, offer, None));
    }

    fn ask_offer(&mut self, offer: OfferId, path: Path, hop: Hop) {
        let helpers = self.facts.boundaries[offer].via.len() as u8;
        self.ask_anywhere(Question::Offer(offer, helpers), path, Some(hop));
    }

    pub(super) fn cross_to_handler(&mut self, from: Point, offer: OfferId) {
        let code = self.paths.whole(Goal::Code(Setting::Application));
        self.ask_offer(offer, code, Hop::Crosses(from, offer, None));
    }

    /// Steps into the helpers that gave an offer its address, the outermost first, so that their calls stay apart.
    pub(super) fn offer(&mut self, id: OfferId, helpers: u8) {
        let (at, path) = (self.facts.boundaries[id].at, self.state().path);
        if let Some(inner) = helpers.checked_sub(1) {
            let call = self.facts.boundaries[id].via[usize::from(inner)];
            return self.enter(Question::Offer(id, inner), path, Resume::Call(call), None);
        }
        let Op::Offer(offer) = &self.facts.body(at.body)[at.node].op else { return };
        match (self.goal(), offer.handler) {
            (Goal::Code(_), Some(handler)) if self.paths.depth(path) == 0 => self.value(at.to(handler), path, None),
            (Goal::Code(setting), None) => self.ask(Question::Runs(at.body, None, setting), Path::WHOLE, None),
            _ => self.value(at.to(offer.reply), path, None),
        }
    }

    pub(super) fn boundary_of(&self, offer: OfferId) -> Option<Boundary> {
        let at = self.facts.boundaries[offer].at;
        if let Op::Offer(offer) = &self.facts.body(at.body)[at.node].op { Some(offer.boundary) } else { None }
    }

    pub(super) fn read_columns(&mut self, from: Point, table: Group, path: Path) {
        let offers: Vec<_> = self.facts.boundaries.of(table).map(|one| one.0).collect();
        let Some((Step::Field(column), rest)) =
            self.paths.split(path).filter(|first| matches!(first.0, Step::Field(field) if field.is_named()))
        else {
            // A row is no text, and a column that is not named may be anyone's.
            // Screening asks only whether any of them may hold a target.
            let is_asked = !self.query.spares_users_columns || matches!(self.goal(), Goal::Made(_));
            let offers = offers.into_iter().filter(|_| is_asked);
            return offers
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|offer| self.ask_offer(offer, path, Hop::Crosses(from, offer, None)));
        };
        let name = column.name.to_snake_case();
        let is_users = match self.roles.users_columns.get(&(table, name.as_str().into())) {
            _ if offers.is_empty() || !self.query.spares_users_columns => false,
            Some(&known) => known,
            None => return self.wait_for(Need::Column(table, name.into())),
        };
        for spelling in spellings(column).into_iter().filter(|_| !is_users) {
            let path = self.paths.prepend(Step::Field(spelling), rest);
            offers.iter().for_each(|&offer| self.ask_offer(offer, path, Hop::Crosses(from, offer, Some(column.name))));
        }
        // A row may come with the rows that it refers to, each under its table's name.
        let (related, inner) = (Group::Table(table_key(&name).into()), self.without_elements(rest));
        if matches!(self.paths.first(inner), Some(Step::Field(field)) if field.is_named()) {
            match self.facts.boundaries.has(related) {
                true => self.guessing(related != table, |search| search.read_columns(from, related, inner)),
                false => self.wait_for(Need::Offers(related)),
            }
        }
    }

    fn without_elements(&self, path: Path) -> Path {
        let elements =
            self.paths.steps(path).take_while(|step| matches!(step.0, Step::Field(field) if field.is_element()));
        elements.last().map_or(path, |step| step.1)
    }

    /// From what a handler is sent, to the bodies of its requests.
    pub(super) fn incoming(&mut self, at: Point) {
        let (body, path) = (self.facts.body(at.body), self.state().path);
        if self.seeks_people {
            return self.graph.hit(self.current, Hit::Call(at));
        }
        if self.query.seeks_prose() && self.graph.size() > SENDERS_BELOW {
            return;
        }
        let takes_it = |node| {
            if let Op::Offer(offer) = &body[node].op {
                (offer.incoming == Some(at.node)).then_some(offer.boundary)
            } else {
                None
            }
        };
        let Some(boundary) = body.ids().find_map(takes_it).filter(|_| self.seeks_target(path)) else { return };
        if !self.facts.boundaries.has(Group::All(boundary)) {
            return self.wait_for(Need::Offers(Group::All(boundary)));
        }
        if boundary == Boundary::Http {
            let function = self.facts.function(at.body);
            self.facts.read_routes(|offering, _| offering == function);
        }
        let own = self
            .facts
            .boundaries
            .at(boundary)
            .filter(|one| one.1.at.body == at.body && takes_it(one.1.at.node).is_some());
        let own: Vec<_> = own
            .map(|(id, offer)| (id, offer.path.last_word().filter(|_| boundary == Boundary::Http).map(Into::into)))
            .collect();
        for (offer, word) in own {
            if !self.facts.boundaries.surveyed.contains(&(boundary, word)) {
                self.wait_for(Need::Survey(boundary, word));
                continue;
            }
            let requests: Vec<_> =
                self.facts.boundaries.sent.iter().filter(|sent| sent.offers.contains(&offer)).cloned().collect();
            requests.iter().for_each(|sent| self.body_of(sent, offer, path));
        }
    }

    fn body_of(&mut self, sent: &Sent, offer: OfferId, path: Path) {
        let at = sent.wrapper.unwrap_or(sent.request);
        let (body, hop) = (self.facts.body(at.body), Some(Hop::Sends(at, offer)));
        let arguments = match &body[at.node].op {
            Op::Request(request) => {
                return request
                    .body
                    .into_iter()
                    .for_each(|sent| self.ask_anywhere(Question::Origin(at.to(sent)), path, hop));
            }
            Op::Call(call) => call.without_receiver(),
            Op::Invoke(invoke) => &invoke.arguments,
            _ => return,
        };
        // The body is one of the wrapper's arguments or options, encoded or not yet.
        let plain = self.paths.split(path).filter(|first| first.0 == Step::Decoded).map_or(path, |first| first.1);
        let mut paths = vec![path, plain];
        for option in BODY_OPTIONS.map(|name| Step::Field(Field::named(name.into()))) {
            paths.extend([path, plain].map(|inner| self.paths.prepend(option, inner)));
        }
        for argument in arguments.iter().map(|one| one.value).filter(|&value| body.behind_reads(value) != sent.at.node)
        {
            paths.iter().for_each(|&path| self.ask_anywhere(Question::Origin(at.to(argument)), path, hop));
        }
    }
}

/// A model's field and its column differ in case.
pub(super) fn spellings(column: Field) -> Vec<Field> {
    let mut names = vec![column.name.to_string(), column.name.to_snake_case(), column.name.to_lower_camel_case()];
    names.sort_unstable();
    names.dedup();
    names.into_iter().map(|name| Field::named(name.into())).collect()
}
