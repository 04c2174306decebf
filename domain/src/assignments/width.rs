//! How much room a text takes in JSON, which is what bounds a briefing.

const CUT: &str = "\n[Cut here for length. Baton has the whole text.]";

fn char_width(c: char) -> usize {
    match c {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        ..' ' => 6,
        _ => c.len_utf8(),
    }
}

pub fn json_width(text: &str) -> usize {
    text.chars().map(char_width).sum()
}

/// The text, or as much as takes about `most` bytes of JSON and a remark that it was cut.
pub fn cut(text: &str, most: usize) -> String {
    let mut width = 0;
    let end = text.char_indices().find(|&(_, c)| {
        width += char_width(c);
        width > most
    });
    end.map_or_else(|| text.to_owned(), |(end, _)| format!("{}{CUT}", &text[..end]))
}
