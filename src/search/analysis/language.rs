//! Stop words, stemming and language detection. All words in this module are folded.

use std::borrow::Cow;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

/// Represents a set of languages, with one bit for each entry of [`LANGUAGES`].
pub type Languages = u32;

pub const ENGLISH: Languages = 1;
pub const GERMAN: Languages = 1 << 1;
const RUSSIAN: Languages = 1 << 2;
const ARABIC: Languages = 1 << 3;
const GREEK: Languages = 1 << 4;
/// These languages are detected per word by script, regardless of the note's language.
pub const BY_SCRIPT: Languages = RUSSIAN | ARABIC | GREEK;
/// This flag marks a note that has too few stop words for language detection.
pub const UNDETERMINED: Languages = 1 << 31;
pub const COUNT: usize = LANGUAGES.len();

struct Language {
    code: &'static str,
    algorithm: Algorithm,
    /// Maps folded suffixes to the accented forms that the stemmer requires.
    accents: &'static [(&'static str, &'static str)],
    stop_words: &'static str,
}

const fn define_language(code: &'static str, algorithm: Algorithm, stop_words: &'static str) -> Language {
    Language { code, algorithm, accents: &[], stop_words }
}

const LANGUAGES: [Language; 17] = [
    define_language(
        "en",
        Algorithm::English,
        "a about an and any are as at be been being but by can could did do does for from had has have he her his how \
         i if in into is it its me my of on or our s she should so some such t than that the their them then there \
         these they this those to us was we were what when where which who whom why will with would you your",
    ),
    define_language(
        "de",
        Algorithm::German,
        "aber als am an auch auf aus bei das dass dem den der des die diese dieser du durch ein eine einem einen einer \
         eines er es fur gibt haben hat ich im in ist kann man mein meine mit nach nicht oder sich sie sind uber um und \
         vom von wann war warum was welche welcher wenn wer werden wie wir wird wo zu zum zur",
    ),
    define_language(
        "ru",
        Algorithm::Russian,
        "а бы был была в вы где да для до же за и из или к как какие какой когда ли можно мы на не но о об он она они \
         от по почему при с так то у что чтобы это я",
    ),
    define_language("ar", Algorithm::Arabic, "في من على الى عن ان او ما ماذا هل كيف هذا هذه التي الذي مع هو هي لا و"),
    define_language("el", Algorithm::Greek, "ο η το οι τα του τησ των και να σε με για απο ειναι που τι πωσ στο στην"),
    Language {
        accents: &[
            ("ees", "ées"),
            ("ee", "ée"),
            ("ites", "ités"),
            ("ite", "ité"),
            ("ieres", "ières"),
            ("iere", "ière"),
        ],
        ..define_language(
            "fr",
            Algorithm::French,
            "a au aux avec ce ces cette comment d dans de des du elle en est et il ils j je l la le les mais ne nous ou \
             par pas pour pourquoi qu que quel quelle qui sa se ses sont sur un une vous",
        )
    },
    Language {
        accents: &[("acion", "ación"), ("ucion", "ución"), ("logia", "logía"), ("logias", "logías")],
        ..define_language(
            "es",
            Algorithm::Spanish,
            "a al como con cual cuando de del donde el en es esta este la las lo los mas no para pero por que se son su \
             sus un una y",
        )
    },
    Language {
        accents: &[("acao", "ação"), ("acoes", "ações"), ("avel", "ável"), ("ivel", "ível"), ("encia", "ência")],
        ..define_language(
            "pt",
            Algorithm::Portuguese,
            "a ao as com como da das de do dos e em foi mais na nao no o onde os para por qual que sao se seu sua um uma",
        )
    },
    define_language(
        "it",
        Algorithm::Italian,
        "a al alla che come con cosa da dei del della delle di e gli i il in l la le nel nella non per piu quale si sono \
         un una",
    ),
    define_language(
        "nl",
        Algorithm::Dutch,
        "aan als bij dat de die dit een en er het hoe ik in is je met naar niet ook op te van voor waar wat wordt zijn",
    ),
    define_language(
        "sv",
        Algorithm::Swedish,
        "ar att av de den det en ett for fran har hur i inte jag med och om pa som till vad",
    ),
    define_language(
        "da",
        Algorithm::Danish,
        "af at de den der det en er et for fra har hvad i ikke jeg med og pa som til",
    ),
    define_language(
        "no",
        Algorithm::Norwegian,
        "a av de den det en er et for fra har hva i ikke jeg med og pa som til",
    ),
    define_language(
        "fi",
        Algorithm::Finnish,
        "ei etta ja joka jos kanssa kuin kun mika miten mutta myos oli on ovat se tai tama",
    ),
    define_language("hu", Algorithm::Hungarian, "a az csak egy es ez hogy hogyan is meg mi mint nem vagy van volt"),
    define_language("ro", Algorithm::Romanian, "care ce cu cum de din este in la mai nu o pe pentru sa se si sunt un"),
    define_language(
        "tr",
        Algorithm::Turkish,
        "ama bir bu cok da daha de gibi icin ile mi nasil ne nedir olan olarak ve veya",
    ),
];

/// Returns each member of `languages` as a single-bit set.
pub fn split_set(languages: Languages) -> impl Iterator<Item = Languages> {
    (0..COUNT).map(|index| 1 << index).filter(move |bit| languages & bit != 0)
}

/// Returns the language with a `code` such as `de` or `pt-BR`, or the empty set if it is unsupported.
pub fn parse_code(code: &str) -> Languages {
    let code = code.split(['-', '_']).next().unwrap_or(code);
    LANGUAGES.iter().position(|language| language.code.eq_ignore_ascii_case(code)).map_or(0, |index| 1 << index)
}

/// Returns the languages in which `word` is a stop word.
pub fn get_stop_word_languages(word: &str) -> Languages {
    static STOP_WORDS: LazyLock<FxHashMap<&str, Languages>> = LazyLock::new(|| {
        let mut languages_by_word = FxHashMap::default();
        for (index, language) in LANGUAGES.iter().enumerate() {
            language.stop_words.split(' ').for_each(|word| *languages_by_word.entry(word).or_default() |= 1 << index);
        }
        languages_by_word
    });
    STOP_WORDS.get(word).copied().unwrap_or(0)
}

/// Returns the languages whose stemmers apply to `word` in a note written in `languages`.
pub fn select_stemmers(word: &str, languages: Languages) -> Languages {
    match word.chars().next() {
        _ if !(3..=48).contains(&word.len()) || word.bytes().any(|byte| byte.is_ascii_digit()) => 0,
        Some('a'..='z') => languages & !BY_SCRIPT & !UNDETERMINED,
        Some('а'..='џ') => RUSSIAN,
        Some('\u{621}'..='\u{64a}') => ARABIC,
        Some('α'..='ω') => GREEK,
        _ => 0,
    }
}

/// Returns the stem of `word`. `language` must have exactly one bit set.
pub fn stem(word: &str, language: Languages) -> Cow<'_, str> {
    let Language { algorithm, accents, .. } = &LANGUAGES[language.trailing_zeros() as usize];
    let stemmer = Stemmer::create(*algorithm);
    if language == GERMAN && ["ae", "oe", "ue"].iter().any(|pair| word.contains(pair)) {
        return stemmer.stem(&word.replace("ae", "a").replace("oe", "o").replace("ue", "u")).into_owned().into();
    }
    match accents
        .iter()
        .find_map(|(unaccented, accented)| Some(format!("{}{accented}", word.strip_suffix(unaccented)?)))
    {
        Some(accented_word) => crate::text::fold::fold(&stemmer.stem(&accented_word)).into(),
        None => stemmer.stem(word),
    }
}

/// Detects the languages of `text` from its per-language `stop_counts` and its `token_count`.
pub fn detect(stop_counts: &[u32; COUNT], token_count: u32, text: &str, app_language: Languages) -> Languages {
    let list_latin_indices = || (0..COUNT).filter(|index| BY_SCRIPT & (1 << index) == 0);
    let max_count = list_latin_indices().map(|index| stop_counts[index]).max().unwrap_or(0);
    let top_languages = list_latin_indices()
        .filter(|&index| max_count > 0 && stop_counts[index] * 4 >= max_count * 3)
        .fold(0, |set, index| set | 1 << index);
    if max_count >= 4 && max_count * 25 >= token_count {
        return top_languages;
    }
    let languages_by_letters =
        if text.len() < 4096 && text.contains(['ä', 'ö', 'ü', 'ß', 'Ä', 'Ö', 'Ü']) { GERMAN } else { 0 };
    let languages_by_stop_words =
        if top_languages & ENGLISH == 0 && top_languages.count_ones() <= 3 { top_languages } else { 0 };
    UNDETERMINED | ENGLISH | app_language | languages_by_letters | languages_by_stop_words
}
