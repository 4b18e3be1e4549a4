use super::{copied, entry, tokens};

const SAMPLES: &[&str] = &[
    "SUM($A1:B$2,'It''s'!C3,Jan:Dec!A:A,[1]Other!1:2)",
    "IF(A1=\"B2\"\"\",LOG10(é),Sales[[#This Row],[a']b]])&#REF!A1",
];

#[test]
fn copying_moves_only_relative_references() {
    let moved = copied(SAMPLES[0], (1, 1)).unwrap();
    assert_eq!(moved, "SUM($A2:C$2,'It''s'!D4,Jan:Dec!B:B,[1]Other!2:3)");
    assert_eq!(copied("A1+\"A1\"+LOG10(1E5)", (-1, 0)).unwrap(), "#REF!+\"A1\"+LOG10(1E5)");
}

#[test]
fn fuzz_any_formula_is_split_without_loss() {
    let words = ["'", "\"", "[", "]", "!", ":", "$", "é", "A1", "#REF!", "("];
    pegboard_fuzz::run(
        2000,
        |random| pegboard_fuzz::text(random, SAMPLES, &words),
        |text: &String| {
            assert_eq!(&String::from_iter(tokens(text).map(|token| token.text)), text);
            assert_eq!(&copied(text, (0, 0)).unwrap(), text);
            entry::stored(text).ok();
        },
    );
}
