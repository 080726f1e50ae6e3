//! Tests of tokenization and stemming in multiple languages and scripts.

use crate::support::*;

#[track_caller]
fn assert_match(text: &str, query: &str) {
    let vault = Vault::new(&[("A.md", text), ("B.md", "Nothing to see. 今天下雨。ฝนตก")]);
    vault.search(query).assert_fields(json!({ "hits": [{ "path": "A.md", "missing": null }], "corrected": null }));
}

cases! {
    english_is_stemmed: assert_match("She was running to the shops", "runs shop");
    english_plural_matches_singular: assert_match("These are the studies", "study");
    german_is_stemmed: assert_match("Die Häuser sind nicht mit der Bahn zu erreichen", "Haus");
    german_compound_matches_by_suffix: assert_match("Sicherungsschicht", "schicht");
    german_compound_matches_by_prefix: assert_match("Die Sicherungsschicht ist wichtig", "Sicherung");
    folds_sharp_s_to_double_s: assert_match("Straße", "STRASSE");
    french_is_stemmed: assert_match("Les chevaux sont dans le pré avec une vache", "cheval");
    spanish_is_stemmed: assert_match("Las canciones de los niños son para una fiesta", "canción");
    russian_is_stemmed: assert_match("Мы читали книги", "книга");
    greek_ignores_case_and_accents: assert_match("Ο κόσμος", "ΚΟΣΜΟΣ");
    arabic_ignores_vowel_marks: assert_match("كِتَاب", "كتاب");
    ignores_diacritics: assert_match("café", "cafe");
    ignores_unicode_normal_form: assert_match("cafe\u{301}", "caf\u{e9}");
    folds_full_width_letters: assert_match("ＲＵＳＴ", "rust");
    tokenizes_chinese_without_spaces: assert_match("明天去图书馆学习", "学习");
    matches_single_chinese_character: assert_match("我的猫很小", "猫");
    tokenizes_japanese_without_spaces: assert_match("東京でラーメンを食べた", "ラーメン");
    korean_is_found_before_a_particle: assert_match("도서관에서 공부했다", "도서관");
    tokenizes_thai_without_spaces: assert_match("พรุ่งนี้ไปห้องสมุดกัน", "ห้องสมุด");
    hindi_preserves_its_vowel_signs: assert_match("यह किताब है", "किताब");
    latin_is_found_among_chinese: assert_match("我用Rust写代码", "rust");
    matches_emoji_query: assert_match("launch 🚀", "🚀");
}
