# Writes the C source OUTPUT, which holds FILES as suite_files.h declares.
set(contents "")
set(entries "")
foreach(path ${FILES})
  get_filename_component(name "${path}" NAME)
  string(MAKE_C_IDENTIFIER "file_${name}" array)
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND contents "static const unsigned char ${array}[] = {${bytes}};\n")
  string(APPEND entries "    {\"${name}\", ${array}, sizeof ${array}},\n")
endforeach()
file(WRITE ${OUTPUT}
  "#include \"validate/suite_files.h\"\n\n${contents}\nconst SuiteFile suite_files[] = {\n${entries}    {0}};\n")
