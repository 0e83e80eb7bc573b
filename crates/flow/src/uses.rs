//! Who names what. A front end reads the paths, and the lowered bodies add the methods and fields of known receivers.

use std::collections::BTreeSet;

use ruling_ir::{
    Callee, Chain, FunctionId, Kind, Name, Named, Naming, Op, Origin, QualifiedName, Reach, Span, Used, Wanted,
};
use ruling_source::Place;

use crate::Facts;

impl Facts<'_> {
    /// `is_judged` and `member_words` tell the items whose bodies are worth reading.
    pub fn namings(
        &mut self,
        wanted: Wanted,
        member_words: &[&str],
        is_judged: &dyn Fn(&Place, &QualifiedName) -> bool,
    ) -> Vec<Naming> {
        let front = self.front;
        let mut found = front.namings(wanted);
        // A function that does not name a type gets a value of it from something that does.
        let words: BTreeSet<Name> =
            found.iter().filter_map(|one| one.gives).chain(member_words.iter().map(|&word| word.into())).collect();
        let lists: Vec<_> = words.into_iter().flat_map(|word| front.shortlists(Used::Word(word))).collect();
        let mut functions: Vec<_> =
            lists.iter().flat_map(|list| list.iter().copied()).collect::<BTreeSet<_>>().into_iter().collect();
        functions.retain(|&id| is_judged(&front.place(front.function(id).at), &front.qualified_name(id)));
        self.lower(functions.clone());
        for id in functions {
            let members = self.members_named_in(id).into_iter().filter(|one| (wanted.is_meant)(&one.1));
            found.extend(members.map(|(at, named)| {
                let attributes = front.attributes_at(at);
                Naming { at, named, item: front.qualified_name(id), attributes, gives: None }
            }));
        }
        found
    }

    fn members_named_in(&self, id: FunctionId) -> Vec<(Span, Named)> {
        let (front, body) = (self.front, self.front.lower(id));
        // What a macro of the project expands to is written in that macro.
        let is_written_here = |at: Span, name: Name| {
            front.function(id).at.file == at.file && front.place(at).text().trim_matches(['"', '\'']) == name.as_str()
        };
        let named = body.nodes.iter().filter_map(|node| match &node.op {
            Op::Call(call) if call.has_receiver() && is_written_here(node.at, call.name) => match &call.callee {
                // It is no name of the library that made its receiver. Only a path to the method itself means it.
                Callee::Foreign(chain)
                    if call.reach == Reach::Everyday && !matches!(chain.origin(), Origin::Unseen) =>
                {
                    let origin = if chain.is_guessed() { chain.origin().clone() } else { Origin::Guessed(None) };
                    Some((node.at, Named::Foreign(Chain::start(call.name, origin), call.style)))
                }
                _ if call.is_uncertain() || call.reach == Reach::Everyday => None,
                Callee::Own(functions, _) => Some((node.at, Named::Own(front.qualified_name(functions[0])))),
                Callee::Foreign(chain) => Some((node.at, Named::Foreign(chain.clone(), call.style))),
            },
            Op::Part(whole, field)
                if is_written_here(node.at, field.name)
                    && let Kind::Record(ty) = body[*whole].kind =>
            {
                Some((node.at, Named::Own(front.name_of_field(ty, field.name)?)))
            }
            _ => None,
        });
        let fields = body.spots.fields.iter().filter(|field| is_written_here(field.at, field.name));
        named
            .chain(fields.filter_map(|one| Some((one.at, Named::Own(front.name_of_field(one.of, one.name)?)))))
            .collect()
    }
}
