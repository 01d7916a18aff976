"""Praat's backslash trigraphs for phonetic symbols, such as ``\\sw`` for a schwa."""

import re

# Each symbol follows the two characters that Praat takes after a backslash. ◌ holds a diacritic.
_LETTERS = """
9- ʢ  9e ʕ  ?- ʡ  ?g ʔ  G^ ʛ  O. ʘ  Oe ɶ  a" ä  a' á  a; ą  a^ â  a` à  ab ɒ  ae æ  ao å
as ɑ  at ɐ  ay ɒ  a~ ã  b^ ɓ  bc ʙ  be β  bf β  c' ć  c, ç  c< č  cc ɕ  cf χ  ci χ  ct ɔ
d- đ  d. ɖ  d< ď  d^ ɗ  dh ð  e" ë  e' é  e- ɘ  e; ę  e< ě  e^ ê  e` è  ef ɛ  ep ε  er ɜ
f. ɽ  f2 ϕ  ff ɸ  fh ɾ  fi φ  g< ǧ  g^ ɠ  ga γ  gc ɢ  gf ɣ  gs ɡ  h- ħ  h^ ɦ  hc ʜ  hj ɧ
hs ʊ  ht ɥ  i" ï  i' í  i- ɨ  i^ î  i` ì  ic ɪ  id ɿ  io ι  ir ʅ  j- ɟ  j^ ʄ  jc ʝ  kb ɞ
l- ɬ  l. ɭ  l/ ł  lc ʟ  lz ɮ  l~ ɫ  mj ɱ  ml ɰ  mt ɯ  n' ń  n. ɳ  n< ň  nc ɴ  ng ŋ  nj ɲ
n~ ñ  o" ö  o' ó  o- ɵ  o/ ø  o: ő  o^ ô  o` ò  oe œ  o~ õ  r. ɻ  r< ř  rc ʀ  rh ɤ  ri ʁ
rl ɺ  rt ɹ  s' ś  s. ʂ  s< š  sh ʃ  sr ɚ  sw ə  t. ʈ  t< ť  tS ʧ  te θ  tf θ  th þ  ts ʦ
u" ü  u' ú  u- ʉ  u: ű  u^ û  u` ù  uo ů  up υ  vs ʋ  vt ʌ  wt ʍ  y" ÿ  y' ý  yc ʏ  yt ʎ
z! ż  z' ź  z. ʐ  z< ž  zc ʑ  zh ʒ  |- ǂ  |1 ǀ  |2 ǁ
"""
_MARKS = """
'1 ˈ  '2 ˌ  '^ ◌́  'a '  +v ◌̟  -^ ◌̄  -v ◌̠  .f ˑ  0^ ◌̊  0v ◌̥  3v ◌̹  :^ ◌̈  :f ː
:v ◌̤  Dv ◌̻  N^ ◌̆  Nv ◌̪  T( ◌̘  T) ◌̙  T^ ◌̝  Tv ◌̞  Uv ◌̺  ^9 ˁ  ^? ˀ  ^G ᶭ  ^H ʱ
^M ᵚ  ^N ᵑ  ^Y ᶣ  ^^ ◌̂  ^f ᶠ  ^g ˠ  ^h ʰ  ^j ʲ  ^l ˡ  ^m ᵐ  ^n ⁿ  ^s ˢ  ^w ʷ  ^x ˣ  ^y ʸ
^| ↑  _u ‿  _| ↓  `^ ◌̀  ap ʼ  cn ◌̚  cv ◌̜  hr ˞  li ◌͡  nv ◌̯  v^ ◌̌  x^ ◌̽  |v ◌̩
~< ◌̴  ~^ ◌̃  ~v ◌̰
"""
_WORDS = (_LETTERS + _MARKS).replace("◌", "").split()
_SYMBOLS = dict(zip(_WORDS[::2], _WORDS[1::2], strict=True))
_TRIGRAPH = re.compile(r"\\(..)")


def without_trigraphs(label: str) -> str:
    """The label as Praat shows it. What is no phonetic trigraph stays as it is."""
    return _TRIGRAPH.sub(lambda match: _SYMBOLS.get(match[1], match[0]), label)
