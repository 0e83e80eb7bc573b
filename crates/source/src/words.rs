use heck::ToSnakeCase;

/// The lower-case words of a name or a sentence: `numTurns2` is `num`, `turns`, `2`.
pub fn words(name: &str) -> Vec<String> {
    let mut found = Vec::new();
    for word in name.to_snake_case().split('_') {
        let (letters, digits) = word.split_at(word.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        found.extend([letters, digits].into_iter().filter(|part| !part.is_empty()).map(str::to_owned));
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_spelling_gives_the_same_words() {
        for name in ["ai_turns_2", "aiTurns2", "AITurns2", "AI_TURNS2", "ai-turns 2"] {
            assert_eq!(super::words(name), ["ai", "turns", "2"], "{name}");
        }
    }
}
