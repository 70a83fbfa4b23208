# Writes OUTPUT, a source file that defines PageFiles() of page_files.h with the bytes of FILES.
set(entries)
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  file(SIZE ${path} size)
  file(READ ${path} digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escapes "${digits}")
  string(APPEND entries "      {\"${name}\", {\"${escapes}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"console/page_files.h\"

std::span<const colonnade::console::PageFile> colonnade::console::PageFiles() {
  static constexpr PageFile kFiles[] = {
${entries}  };
  return kFiles;
}
")
