// Generates a synthetic language with the word statistics of English, which determine search cost: real function words
// are half of the text, and most other words are rare.

/** The words are in approximately descending order of frequency. */
export const FUNCTION_WORDS = `the of and to a in is that it for as with was on be by this are at
  not or from but an have they which you we one had all there can were has their been if more when
  will would who so no what its about up into than them only other some could these then do any
  my now such like our over even most after also did many before must through where much your
  well should because each just those how too very still between both under never same another
  while might us off since against without again around however during once upon every does
  until always though less almost enough yet why among often within whether either`.split(/\s+/);

const VOCABULARY_SIZE = 300_000;
// Word frequency in real text is proportional to 1/rank within a core vocabulary, and decreases faster beyond it.
const CORE_SIZE = 8_000;
const TAIL_EXPONENT = 1.8;
const TOPIC_SIZE = 400;
const TOPIC_SHARE = 0.25;
const SUBJECT_SHARE = 0.04;

const ONSETS = "t s r l n m d p c b f v g h w k st tr pr pl br gr ch sh cl fl j z".split(" ");
const VOWELS = "e a i o u ea ou ai".split(" ");
const CODAS = "n t r l m d p k nt st nd rt ck lt".split(" ");
const NOUN = ["", "", "s"];
const VERB = ["", "", "s", "ed", "ed", "ing", "er", "ation"];
const ADJECTIVE = ["", "", "", "", "ly", "ness"];

export class Language {
  #random;
  #words;
  #cumulativeWeights = new Float64Array(VOCABULARY_SIZE);

  constructor(random) {
    this.#random = random;
    this.#words = FUNCTION_WORDS.map((stem) => ({ stem, endings: [""] }));
    const usedWords = new Set(FUNCTION_WORDS);
    while (this.#words.length < VOCABULARY_SIZE) {
      const stem = this.#inventStem(this.#words.length);
      if (usedWords.has(stem)) continue;
      usedWords.add(stem);
      this.#words.push({ stem, endings: random.pick([NOUN, NOUN, NOUN, VERB, VERB, ADJECTIVE]) });
    }
    let total = 0;
    for (let rank = 1; rank <= VOCABULARY_SIZE; rank++) {
      total += Math.min(1, (CORE_SIZE / rank) ** (TAIL_EXPONENT - 1)) / (rank + 0.5);
      this.#cumulativeWeights[rank - 1] = total;
    }
  }

  /** Generates words that are rare in the corpus but frequent in the notes of one topic. */
  inventTopic() {
    const generateRareWord = () => this.#words[this.#random.between(1_000, 30_000)];
    return Array.from({ length: TOPIC_SIZE }, generateRareWord);
  }

  /** `subject` is the subset of `topic` that one note repeats frequently. */
  word({ topic, subject }) {
    const random = this.#random;
    const rank = this.#drawRank();
    if (rank < FUNCTION_WORDS.length) return FUNCTION_WORDS[rank];
    let word = this.#words[rank];
    if (random.chance(TOPIC_SHARE)) word = random.pickZipf(topic);
    if (random.chance(SUBJECT_SHARE)) word = random.pick(subject);
    return word.stem + random.pick(word.endings);
  }

  #drawRank() {
    const weights = this.#cumulativeWeights;
    const target = this.#random.fraction() * weights[weights.length - 1];
    let [low, high] = [0, weights.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (weights[middle] < target) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  // Rarer words are longer, as in real languages.
  #inventStem(rank) {
    const random = this.#random;
    const generateSyllable = () => random.pickZipf(ONSETS) + random.pickZipf(VOWELS);
    const maxSyllableCount = rank < 2_000 ? 2 : rank < 30_000 ? 3 : 4;
    return random.several(1, maxSyllableCount, generateSyllable).join("") + random.pickZipf(CODAS);
  }
}
