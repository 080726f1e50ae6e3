//! Formats the extracted text of a PDF.

use crate::access::interrupt::Result;
use crate::error::fail;

/// Returns the text of the `pages` that `selection` names, such as `3`, `3-5` or `page=3`. The default is all pages.
pub fn format_pdf_pages(pages: &[String], selection: Option<&str>) -> Result<String> {
    let page_numbers: Option<Vec<usize>> = selection.map(|selection| {
        let tokens = selection.split(|character: char| !character.is_ascii_digit());
        tokens.filter_map(|token| token.parse().ok()).collect()
    });
    let (first_page, last_page) = match page_numbers.as_deref() {
        None => (1, pages.len()),
        Some(&[number]) if (1..=pages.len()).contains(&number) => (number, number),
        Some(&[first, last]) if (1..=last.min(pages.len())).contains(&first) => (first, last),
        _ => fail!(NotFound, "The PDF has pages 1 to {}. Give one as `section`, or a range such as 3-5.", pages.len()),
    };
    let format_page = |(index, text): (usize, &String)| {
        let text = if text.trim().is_empty() { "[No text: a picture or a scan]" } else { text.trim() };
        format!("[Page {}]\n{text}\n\n", index + 1)
    };
    Ok(pages.iter().enumerate().take(last_page).skip(first_page - 1).map(format_page).collect())
}
