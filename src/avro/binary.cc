#include <fmt/core.h>

#include <bit>
#include <cassert>
#include <cstring>

#include "avro/internal.h"
#include "colonnade/avro/codec.h"

namespace colonnade::avro {
namespace {

static_assert(std::endian::native == std::endian::little);

[[noreturn]] void Refuse(std::string problem) {
  throw FieldError(Code::kBadFormat, std::move(problem));
}

std::string_view Consume(std::string_view& bytes, uint64_t size) {
  if (size > bytes.size()) Refuse("the data is cut short");
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return taken;
}

template <class Real>
void AppendReal(std::string& out, Real number) {
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

class Decoder {
 public:
  explicit Decoder(std::string_view& bytes)
      : bytes_(bytes), values_left_(MaxValuesIn(bytes.size())) {}

  Value Decode(const Node& type, int depth) {
    if (type.type == Type::kUnion) {
      return Decode(*type.branches[Below(type.branches.size(), "branch")], depth);
    }
    Reserve(1);
    --values_left_;
    if (!type.is_scalar()) CheckDepth(depth);
    return {type, DataOf(type, depth + 1)};
  }

 private:
  Value::Data DataOf(const Node& type, int depth) {
    switch (type.type) {
      case Type::kBoolean: {
        const char byte = Consume(bytes_, 1)[0];
        if (byte != 0 && byte != 1) Refuse("a boolean is neither 0 nor 1");
        return int64_t{byte == 1};
      }
      case Type::kInt:
      case Type::kLong: {
        const int64_t number = ConsumeLong(bytes_);
        if (type.type == Type::kInt && !std::in_range<int32_t>(number)) {
          Refuse("an int has over 32 bits");
        }
        return number;
      }
      case Type::kFloat:
        return Real<float>();
      case Type::kDouble:
        return Real<double>();
      case Type::kBytes:
        return std::string(ConsumeSized(bytes_));
      case Type::kString:
        return Text();
      case Type::kFixed:
        return std::string(Consume(bytes_, type.size));
      case Type::kEnum:
        return Below(type.symbols.size(), "symbol");
      case Type::kArray: {
        Value::Items items;
        Blocks([&] {
          items.push_back(Within(&FieldError::InItem, items.size(),
                                 [&] { return Decode(*type.items, depth); }));
        });
        return items;
      }
      case Type::kMap: {
        Value::Entries entries;
        Blocks([&] {
          const std::string key = Text();
          entries.insert_or_assign(entries.end(), key, Within(&FieldError::InEntry, key, [&] {
                                     return Decode(*type.items, depth);
                                   }));
        });
        return entries;
      }
      case Type::kRecord: {
        Value::Items fields;
        fields.reserve(type.fields.size());
        for (const Field& field : type.fields) {
          fields.push_back(
              Within(&FieldError::InField, field.name, [&] { return Decode(*field.type, depth); }));
        }
        return fields;
      }
      default:
        return {};
    }
  }

  void Reserve(uint64_t values) const {
    if (values > values_left_) {
      throw FieldError(Code::kLimitExceeded, "the data claims far more values than it has bytes");
    }
  }

  int64_t Below(size_t count, std::string_view what) {
    const int64_t index = ConsumeLong(bytes_);
    if (static_cast<uint64_t>(index) >= count) {
      Refuse(fmt::format("there is no {} {}", what, index));
    }
    return index;
  }

  template <class Number>
  double Real() {
    Number number = 0;
    std::memcpy(&number, Consume(bytes_, sizeof number).data(), sizeof number);
    return number;
  }

  std::string Text() {
    const std::string_view text = ConsumeSized(bytes_);
    if (!IsUtf8(text)) Refuse("a string is not UTF-8");
    return std::string(text);
  }

  template <class ReadOne>
  void Blocks(ReadOne read_one) {
    while (const int64_t count = ConsumeLong(bytes_)) {
      if (count < 0) ConsumeLong(bytes_);  // The block's size.
      uint64_t left = count < 0 ? -static_cast<uint64_t>(count) : count;
      for (Reserve(left); left != 0; --left) read_one();
    }
  }

  std::string_view& bytes_;
  size_t values_left_;
};

void EncodeContainer(const Node& type, const Value& value, std::string& out, int depth) {
  CheckDepth(depth++);
  if (type.type == Type::kRecord) {
    for (size_t at = 0; at < type.fields.size(); ++at) {
      EncodeBinary(*type.fields[at].type, value.items()[at], out, depth);
    }
    return;
  }
  if (value.size() != 0) AppendLong(out, static_cast<int64_t>(value.size()));
  if (type.type == Type::kArray) {
    for (const Value& item : value.items()) EncodeBinary(*type.items, item, out, depth);
  } else {
    for (const auto& [key, item] : value.entries()) {
      CheckUtf8(key);
      AppendSized(out, key);
      EncodeBinary(*type.items, item, out, depth);
    }
  }
  AppendLong(out, 0);
}

}  // namespace

void AppendLong(std::string& out, int64_t number) {
  uint64_t zigzag = (static_cast<uint64_t>(number) << 1) ^ static_cast<uint64_t>(number >> 63);
  for (; zigzag >= 0x80; zigzag >>= 7) out += static_cast<char>(zigzag | 0x80);
  out += static_cast<char>(zigzag);
}

int64_t ConsumeLong(std::string_view& bytes) {
  uint64_t zigzag = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<uint8_t>(Consume(bytes, 1)[0]);
    if (shift == 63 && byte > 1) Refuse("a long has over 64 bits");
    zigzag |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return static_cast<int64_t>((zigzag >> 1) ^ -(zigzag & 1));
  }
}

void AppendSized(std::string& out, std::string_view bytes) {
  AppendLong(out, std::ssize(bytes));
  out += bytes;
}

std::string_view ConsumeSized(std::string_view& bytes) {
  const int64_t size = ConsumeLong(bytes);
  return Consume(bytes, size);
}

void EncodeBinary(const Node& type, const Value& value, std::string& out, int depth) {
  assert(type.type == Type::kUnion || type.type == value.type());
  if (type.type == Type::kUnion) AppendLong(out, static_cast<int64_t>(BranchIndex(type, value)));
  switch (value.type()) {
    case Type::kNull:
      return;
    case Type::kBoolean:
      return out.push_back(value.As<bool>() ? 1 : 0);
    case Type::kInt:
    case Type::kLong:
    case Type::kEnum:
      return AppendLong(out, std::get<int64_t>(value.data()));
    case Type::kFloat:
      return AppendReal(out, value.As<float>());
    case Type::kDouble:
      return AppendReal(out, value.As<double>());
    case Type::kString:
      CheckUtf8(value.As<std::string_view>());
      [[fallthrough]];
    case Type::kBytes:
      return AppendSized(out, value.As<std::string_view>());
    case Type::kFixed:
      out += value.As<std::string_view>();
      return;
    default:
      return EncodeContainer(value.node(), value, out, depth);
  }
}

Value DecodeBinary(const Node& type, std::string_view& bytes) {
  return Decoder(bytes).Decode(type, 0);
}

}  // namespace colonnade::avro
