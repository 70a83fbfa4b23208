#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/record_options.h"
#include "io/text_reader.h"

namespace colonnade::formats {

// The most bytes that one record may take in its file.
inline constexpr size_t kMaxRecordBytes = io::TextReader::kMaxLineBytes;

// The most fields that one record may have.
inline constexpr size_t kMaxFields = 100'000;

// Is told, in a sentence for the user, of something that a reader has decided for them.
using NoteHandler = std::function<void(std::string_view note)>;

// Returns a column's name as all its spellings have it: " First Name" -> "first_name". After a word
// and a colon comes a qualifier, which keeps its case.
std::string NormalName(std::string_view name);

// Reads the records of a file, one after another. What is malformed or ambiguous is kBadLoadFile,
// and the message names its line. Not thread-safe.
class RecordReader {
 public:
  // One value of a record.
  struct Field {
    size_t column = 0;  // A position in columns().
    std::string value = {};
    bool is_string = false;  // The file says that it is text, as JSON can.
  };

  virtual ~RecordReader() = default;

  // Moves to the next record that has a value. Returns false if there is none.
  virtual bool Next() = 0;
  // The values of the current record. A missing value or a null is left out.
  const std::vector<Field>& fields() const { return fields_; }
  // The line on which the current record starts.
  int64_t line() const { return line_; }

  // The names of the columns so far, to which a later record may add. A name is empty where a
  // header has none, and no field has such a column.
  const std::vector<std::string>& columns() const { return columns_; }
  // Whether no record can add a column.
  virtual bool knows_all_columns() const { return false; }
  // Whether a number may have a comma for its point, as in a file with semicolons.
  virtual bool allows_decimal_commas() const { return false; }
  // The file, which tells how far the reading has come, or null if the records come from elsewhere.
  virtual const io::InputFile* file() const { return nullptr; }

 protected:
  std::vector<std::string> columns_;
  std::vector<Field> fields_;
  int64_t line_ = 0;
};

// What the readers of text files share.
class TextRecordReader : public RecordReader {
 public:
  const io::InputFile* file() const override { return &input_.file(); }

 protected:
  // Opens the file.
  explicit TextRecordReader(const RecordOptions& options)
      : input_(options.path, options.encoding), may_keep_names_(!options.normalizes_all_names) {}

  // Decides how NameOf() works. A file whose first column is spelled "row" is as the shell prints
  // one. Its names are those of families and qualifiers already, and so keep their case.
  void NoteFirstColumn(std::string_view spelling);
  // Returns the name of the column that this file spells so.
  std::string NameOf(std::string_view spelling) const;

  io::TextReader input_;

 private:
  const bool may_keep_names_;
  bool keeps_names_ = false;
};

// Returns the format that the options give or imply, or else the one that the file's first lines
// show. Throws kInvalidArgument if the options are wrong or contradict each other, and
// kNotImplemented for a Parquet file.
RecordFormat DetectFormat(const RecordOptions& options);

// Opens a file of the given format. `on_note` may be empty.
std::unique_ptr<RecordReader> NewRecordReader(RecordFormat format, const RecordOptions& options,
                                              const NoteHandler& on_note);

}  // namespace colonnade::formats
