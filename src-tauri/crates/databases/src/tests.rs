use serde_json::{Map, Value};

use crate::lexer::tokens;
use crate::{Address, Dialect, Statement};

const DIALECTS: [Dialect; 3] = [Dialect::Sqlite, Dialect::Postgres, Dialect::Mysql];

fn jumble(random: &mut fastrand::Rng, pieces: &[&str]) -> String {
    let count = random.usize(..12);
    (0..count).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

#[test]
fn fuzz_tokens_give_any_text_back() {
    let pieces =
        ["'", "\"", "`", "\\", "$", "é", "e", ":", "-", "/*", "*/", "!", "[", "]", "#", "\n", " ", "1"];
    pegboard_fuzz::run(
        20_000,
        |random| jumble(random, &pieces),
        |sql: &String| {
            for dialect in DIALECTS {
                let joined: String = tokens(sql, dialect).iter().map(|token| token.text).collect();
                assert_eq!(&joined, sql);
            }
        },
    );
}

#[test]
fn fuzz_only_a_parameter_in_code_is_bound() {
    let pieces = [":b", " ", "é", "--", ";", "?", "$1", "#", "::"];
    let values = Map::from_iter([("a".to_owned(), Value::from(1))]);
    for mut random in pegboard_fuzz::generators(2) {
        for _ in 0..2000 {
            let text = jumble(&mut random, &pieces);
            for dialect in DIALECTS {
                let (own, mark) = match dialect {
                    Dialect::Sqlite => (format!("[{text}] '\\'"), "?"),
                    Dialect::Postgres => {
                        (format!("$x${text}$x$ E'\\'{text}' /* /* */ {text} */ x::b y[1:b]"), "$1")
                    }
                    Dialect::Mysql => (format!("`{text}` '\\'{text}' #{text}\n"), "?"),
                };
                let before = format!("SELECT '{text}''{text}' \"{text}\" /* {text} */ -- {text}\n {own}");
                let statement =
                    Statement::new(&format!("{before} :a::int"), &values, &Default::default(), dialect)
                        .unwrap();
                assert_eq!(statement.sql, format!("{before} {mark}::int"));
            }
        }
    }
}

#[test]
fn fuzz_a_shown_address_reads_as_itself() {
    let pieces = ["a", ":", "@", "/", "?", "%40", "%2F", "[::1]", "5", "é", "host=", "&", "sslmode=require"];
    pegboard_fuzz::run(
        20_000,
        |random| format!("postgresql://{}", jumble(random, &pieces)),
        |url: &String| {
            let Ok(Address::Server(server)) = Address::parse(url) else { return };
            let Ok(Address::Server(again)) = Address::parse(&server.shown()) else { panic!("{url}") };
            assert_eq!((again.shown(), again.password), (server.shown(), None), "{url}");
        },
    );
}
