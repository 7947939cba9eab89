# The scanner's table pairs a character, which counts up, with a jump, which repeats. gzip takes
# 35 kB for the pairs, and 3 kB for the two columns. This writes a copy of the scanner that holds the
# columns, and pairs them again at start-up.
function(split_scanner_table source copy)
  file(READ ${source} text)
  string(FIND "${text}" "static const struct yy_trans_info yy_transition[" start)
  if(start EQUAL -1)
    message(FATAL_ERROR "${source} has no table yy_transition.")
  endif()
  string(SUBSTRING "${text}" 0 ${start} before)
  string(SUBSTRING "${text}" ${start} -1 text)
  string(FIND "${text}" "=" equals)
  string(FIND "${text}" ";" end)
  math(EXPR length "${end} - ${equals}")
  string(SUBSTRING "${text}" 0 ${equals} declaration)
  string(SUBSTRING "${text}" ${equals} ${length} pairs)
  string(SUBSTRING "${text}" ${end} -1 after)

  string(REPLACE "const " "" declaration "${declaration}")
  set(pair "{ *([0-9]+), *(-?[0-9]+) *}")
  string(REGEX REPLACE "${pair}" "\\1" characters "${pairs}")
  string(REGEX REPLACE "${pair}" "\\2" jumps "${pairs}")
  file(WRITE ${copy}.new "${before}${declaration};
static const int16_t yy_characters[] ${characters};
static const int32_t yy_jumps[] ${jumps};
__attribute__((constructor)) static void yy_pair_columns(void) {
  for (size_t i = 0; i < lengthof(yy_jumps); ++i)
    yy_transition[i] = (struct yy_trans_info){yy_characters[i], yy_jumps[i]};
}
${after}")
  file(COPY_FILE ${copy}.new ${copy} ONLY_IF_DIFFERENT)
endfunction()
