//! Puts several questions into one prompt, and takes the reply apart again.

use pegboard_api::{Error, ErrorCode, Result};

const MAX_QUESTIONS: usize = 50;
const GROUNDING: &str = "Use only the data, and say so where it does not tell.";

pub fn prompt(questions: &[String]) -> Result<String> {
    if questions.is_empty() || questions.iter().any(|question| question.trim().is_empty()) {
        return Err(
            Error::invalid("A question is missing or empty").hint("Pass a question, or a list of them.")
        );
    }
    if questions.len() > MAX_QUESTIONS {
        return Err(Error::limit(format!("There are more than {MAX_QUESTIONS} questions"))
            .hint("Ask them in several calls."));
    }
    if let [question] = questions {
        return Ok(format!("Answer this question. {GROUNDING}\n\n{question}"));
    }
    let mut prompt = format!(
        "Answer each of these questions. {GROUNDING} Begin each answer on a new line with its question's number, \
         as in `1. `. Do not repeat the question. For a list inside an answer, use dashes and no numbers.\n"
    );
    for (number, question) in (1..).zip(questions) {
        prompt += &format!("\n{number}. {question}");
    }
    Ok(prompt)
}

/// Refuses a reply in which an answer could be taken for that of another question.
pub fn answers(reply: &str, count: usize) -> Result<Vec<String>> {
    if count == 1 {
        return Ok(vec![reply.trim().into()]);
    }
    let unclear = || {
        Error::new(ErrorCode::ToolFailed, format!("The model's reply is not {count} numbered answers"))
            .hint("Ask one question at a time.")
    };
    let mut answers = Vec::<String>::new();
    for line in reply.trim().lines() {
        match (numbered(line), answers.len()) {
            (Some((number, text)), so_far) if number == so_far + 1 => answers.push(text.into()),
            (Some(_), _) => return Err(unclear()),
            // Words before the first answer belong to none.
            (None, 0) => {}
            (None, so_far) => answers[so_far - 1].extend(["\n", line]),
        }
    }
    if answers.len() != count || answers.iter().any(|answer| answer.trim().is_empty()) {
        return Err(unclear());
    }
    Ok(answers.iter().map(|answer| answer.trim().into()).collect())
}

/// The number and the rest of a line such as `2. Paris`.
fn numbered(line: &str) -> Option<(usize, &str)> {
    let (number, rest) = line.split_once('.')?;
    let is_label = rest.is_empty() || rest.starts_with(' ');
    Some((number.parse().ok()?, rest)).filter(|_| is_label)
}

#[test]
fn fuzz_each_answer_goes_to_its_own_question_or_the_reply_is_refused() {
    const ANSWERS: [&str; 4] = ["Paris", "3.5 m", "a\n- b\n\n  1. c", "Steps:\n1. a"];
    for mut random in pegboard_fuzz::generators(8) {
        for _ in 0..200 {
            let given: Vec<_> =
                (0..random.usize(2..6)).map(|_| ANSWERS[random.usize(..ANSWERS.len())]).collect();
            let reply: String =
                (1..).zip(&given).map(|(number, answer)| format!("{number}. {answer}\n")).collect();
            match answers(&reply, given.len()) {
                Ok(found) => assert_eq!(found, given),
                Err(_) => assert!(given.contains(&ANSWERS[3])),
            }
            assert!(answers(&reply, given.len() + 1).is_err());
        }
    }
}
