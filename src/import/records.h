#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "import/import.h"
#include "import/text_input.h"

namespace colonnade::import {

// Returns a column's name as all its spellings have it: " First Name" -> "first_name". After a word
// and a colon comes a qualifier, which keeps its case.
std::string NormalName(std::string_view name);

// A file's records, one after another. What is malformed or ambiguous is kBadLoadFile.
class Records {
 public:
  struct Field {
    size_t column = 0;
    std::string value = {};
  };

  explicit Records(const FileOptions& options)
      : input_(options.path, options.encoding), may_keep_names_(!options.normalizes_all_names) {}
  virtual ~Records() = default;

  // Moves to the next record that has a value, if there is one.
  virtual bool Next() = 0;
  // The values that it has, and the line on which it starts.
  const std::vector<Field>& fields() const { return fields_; }
  int64_t line() const { return line_; }

  // The names of the columns so far. One of a header may be empty.
  const std::vector<std::string>& columns() const { return columns_; }
  const io::InputFile& file() const { return input_.file(); }

 protected:
  // A file whose first column is spelled "row" is as the shell prints one. Its names are those of
  // families and qualifiers already, and so keep their case.
  void NoteFirstColumn(std::string_view spelling);
  // Returns the name of a column of this file.
  std::string NameOf(std::string_view spelling) const;

  TextInput input_;
  std::vector<std::string> columns_;
  std::vector<Field> fields_;
  int64_t line_ = 0;

 private:
  const bool may_keep_names_;
  bool keeps_names_ = false;
};

// `on_note` is told of lines that are skipped above the header.
std::unique_ptr<Records> ReadDelimited(const FileOptions& options,
                                       const std::function<void(std::string_view)>& on_note);
std::unique_ptr<Records> ReadJsonLines(const FileOptions& options);

}  // namespace colonnade::import
