//! A lint's named lists, with what the project adds to them.

use std::collections::BTreeMap;
use std::sync::Arc;

use ruling_rust::Aliases;
use ruling_source::SourceFile;

use crate::config::Config;
use crate::input::{Entry, Text, UsageError};

/// Lists that hold one another can multiply.
const MAX_ENTRIES: usize = 100_000;

pub struct Lists<'a> {
    file: &'a Arc<SourceFile>,
    named: BTreeMap<&'a str, Vec<Entry>>,
    pub aliases: &'a Aliases,
}

impl<'a> Lists<'a> {
    pub fn new(
        (lint, written): (&Text, &'a BTreeMap<String, Vec<Text>>),
        file: &'a Arc<SourceFile>,
        config: &Config,
        config_file: &Arc<SourceFile>,
        aliases: &'a Aliases,
    ) -> Result<Self, UsageError> {
        let placed = |texts: &[Text], file| texts.iter().map(|text| text.in_file(file)).collect::<Vec<_>>();
        let mut named: BTreeMap<_, _> =
            written.iter().map(|(name, texts)| (name.as_str(), placed(texts, file))).collect();
        for (name, added) in [("agent-names", &config.agent_names), ("model-clients", &config.model_clients)] {
            named.entry(name).and_modify(|list| list.extend(placed(added, config_file)));
        }
        for (name, added) in config.extend.get(lint).into_iter().flatten() {
            let Some(list) = named.get_mut(name.as_str()) else {
                return Err(
                    UsageError::unknown("list", name.as_str(), named.into_keys()).at(name.in_file(config_file).at)
                );
            };
            list.extend(placed(added, config_file));
        }
        Ok(Self { file, named, aliases })
    }

    /// Whether the lint's file has an entry, and not the project's settings.
    pub fn is_own(&self, entry: &Entry) -> bool {
        Arc::ptr_eq(&entry.at.file, self.file)
    }

    pub fn placed(&self, text: &Text) -> Entry {
        text.in_file(self.file)
    }

    /// The entries, with each `@name` replaced by its list.
    pub fn expand(&self, texts: &[Text]) -> Result<Vec<Entry>, UsageError> {
        let mut found = Vec::new();
        texts.iter().try_for_each(|text| self.expand_into(&self.placed(text), &mut Vec::new(), &mut found))?;
        Ok(found)
    }

    pub fn strings(&self, texts: &[Text]) -> Result<Vec<String>, UsageError> {
        Ok(self.expand(texts)?.into_iter().map(|entry| entry.text).collect())
    }

    /// The list that `user` names. `around` are the lists that are being expanded already.
    pub fn get(&self, name: &str, user: &Entry, around: &[String]) -> Result<&[Entry], UsageError> {
        if around.iter().any(|outer| outer == name) {
            return Err(
                UsageError::new(format!("the list `{name}` holds itself"), "remove this entry").at(user.at.clone())
            );
        }
        let unknown = || UsageError::unknown("list", name, self.named.keys().copied()).at(user.at.clone());
        self.named.get(name).map(Vec::as_slice).ok_or_else(unknown)
    }

    fn expand_into(&self, entry: &Entry, around: &mut Vec<String>, found: &mut Vec<Entry>) -> Result<(), UsageError> {
        if found.len() > MAX_ENTRIES {
            return Err(UsageError::new(format!("this list has more than {MAX_ENTRIES} entries"), "shorten it")
                .at(entry.at.clone()));
        }
        // `@scope/name` is a package.
        let Some(name) = entry.text.strip_prefix('@').filter(|name| !name.contains('/')) else {
            found.push(entry.clone());
            return Ok(());
        };
        let list = self.get(name, entry, around)?;
        around.push(name.to_owned());
        list.iter().try_for_each(|inner| self.expand_into(inner, around, found))?;
        around.pop();
        Ok(())
    }
}
