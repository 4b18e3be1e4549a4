//! From names and prose to words.

const STOP_WORDS: &str = "a about again all am an and any are as at be because been being both but by can \
    could did do does during each few for from further had has have he her here him his how i if in into is \
    it its itself just me more most my myself no nor not now of on once only or other our ours own please s \
    same she should so some such t than that the their them then there these they this those through to too \
    until us very was we were what when where which while who whom why will with would you your";

pub fn stop_words() -> impl Iterator<Item = &'static str> {
    STOP_WORDS.split_whitespace()
}

/// Scripts that are written without spaces: kana, and the unified ideographs.
fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// Lower-case words, split at punctuation and case changes. Unspaced text gives its pairs of characters.
pub fn split(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    let (mut words, mut word) = (Vec::new(), String::new());
    for (at, &character) in characters.iter().enumerate() {
        let before = at.checked_sub(1).map_or(' ', |at| characters[at]);
        let after = |distance: usize| characters.get(at + distance).copied().unwrap_or(' ');
        // The last capital of `HTTPServer` starts a word, but not that of `URLs`.
        let plural = after(1) == 's' && !after(2).is_lowercase();
        let starts_word =
            character.is_uppercase() && (!before.is_uppercase() || after(1).is_lowercase() && !plural);
        let is_letter = character.is_alphanumeric() && !is_unspaced(character);
        if (starts_word || !is_letter) && !word.is_empty() {
            words.push(std::mem::take(&mut word));
        }
        if is_letter {
            word.extend(character.to_lowercase());
        } else if is_unspaced(character) && is_unspaced(after(1)) {
            words.push(String::from_iter([character, after(1)]));
        } else if is_unspaced(character) && !is_unspaced(before) {
            words.push(character.into());
        }
    }
    words.extend(Some(word).filter(|word| !word.is_empty()));
    words
}

#[test]
fn splits_names_and_unspaced_text() {
    assert_eq!(split("getHTTPServer_v2-list URLs"), ["get", "http", "server", "v2", "list", "urls"]);
    assert_eq!(split("查天气API 雨"), ["查天", "天气", "api", "雨"]);
}
