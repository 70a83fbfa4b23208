#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/data_type.h"
#include "import/source.h"

namespace colonnade::import {

// Whether a value is one that programs write for a missing one, such as "NA".
bool IsNullWord(std::string_view value);

// Finds the narrowest type that loses nothing of a column's values (docs/import.md).
class TypeInference {
 public:
  void Add(const formats::RecordReader::Field& field, bool allows_decimal_comma);
  // Takes note that another column of the file has decimal commas.
  void SuspectThousands();

  DataType type() const;
  // Whether its numbers have a comma for their point.
  bool has_decimal_commas() const { return Has(kDecimalComma) && !Has(kDecimalPoint); }

 private:
  // What a value can turn out to be. A number also has some of the traits after kNumber.
  enum Trait : uint16_t {
    kBytes = 1 << 0,
    kText = 1 << 1,
    kBoolean = 1 << 2,
    kDate = 1 << 3,
    kTimestamp = 1 << 4,
    kInstant = 1 << 5,
    kNumber = 1 << 6,
    kDecimalPoint = 1 << 7,
    kDecimalComma = 1 << 8,
    kExponent = 1 << 9,
    kNoInteger = 1 << 10,   // It is whole, but has a "+" or is too large.
    kManyDigits = 1 << 11,  // It has more than every DOUBLE keeps.
    kNoDouble = 1 << 12,    // No DOUBLE prints as this number.
    kPlainPoint = 1 << 13,  // Its point cannot be one that sets thousands apart.
  };

  bool Has(unsigned traits) const { return (traits_ & traits) != 0; }
  // Returns the traits of a number, whose sizes it notes, or 0 if the text is none.
  unsigned AddNumber(std::string_view text, bool allows_decimal_comma);
  DataType NumberType() const;

  unsigned traits_ = 0;  // Those that any value has had.
  // The most digits that a number has had before and after its point.
  int64_t whole_digits_ = 0;
  int64_t scale_ = 0;
};

// What one pass over a file has shown of its columns.
struct Survey {
  std::vector<std::string> names = {};
  std::vector<TypeInference> columns = {};  // One for each name.
  int64_t records = 0;

  // Whether a column is named "family:qualifier", which only a table of families can hold.
  bool has_qualifiers() const;
};

Survey SurveyColumns(Source& source);

}  // namespace colonnade::import
