#include "colonnade/avro/schema.h"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <span>

#include "avro/internal.h"
#include "avro/json.h"
#include "avro/logical_types.h"
#include "colonnade/cell.h"
#include "model/text.h"

namespace colonnade::avro {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kTypeNames[] = {"null",   "boolean", "int",    "long",  "float",
                                           "double", "bytes",   "string", "fixed", "enum",
                                           "array",  "map",     "record"};

[[noreturn]] void Refuse(std::string problem) {
  throw FieldError(Code::kBadSchema, std::move(problem));
}

void CheckJsonDepth(const Json& json, int depth) {
  CheckDepth(depth / 4);  // A level of a schema is a record, its fields, a field and a union.
  if (!json.is_structured()) return;
  for (const Json& inner : json) CheckJsonDepth(inner, depth + 1);
}

const Json& Attribute(const Json& object, const char* name) {
  const auto found = object.find(name);
  if (found == object.end()) Refuse(fmt::format(R"("{}" is missing)", name));
  return *found;
}

const Json& ListAttribute(const Json& object, const char* name) {
  const Json& list = Attribute(object, name);
  if (!list.is_array()) Refuse(fmt::format(R"("{}" must be a list)", name));
  return list;
}

// An alias may be any text, so that a schema can correct the invalid name of an earlier one.
std::vector<std::string> AliasesOf(const Json& object) {
  if (!object.contains("aliases")) return {};
  return ListAttribute(object, "aliases").get<std::vector<std::string>>();
}

// As in Java's implementation, the letters of any script count.
bool IsName(std::string word) {
  std::ranges::replace_if(word, [](char c) { return c == '_' || (c & 0x80) != 0; }, 'a');
  return IsWord(word);
}

void ParseLogicalType(const Json& json, Node& node) {
  if (!json.contains("logicalType") || !json["logicalType"].is_string()) return;
  node.logical_type = json["logicalType"];
  if (node.logical_type == "decimal") {
    const auto integer = [&json](const char* name) -> int64_t {
      if (!json.contains(name)) return 0;
      return json[name].is_number_integer() ? json[name].get<int64_t>() : -1;
    };
    node.decimal = {integer("precision"), integer("scale")};
  }
  if (HasValidLogicalType(node)) return;
  node.logical_type.clear();
  node.decimal.reset();
}

std::string FullName(const std::string& name, const std::string& space) {
  return space.empty() || name.find('.') != std::string::npos ? name : space + "." + name;
}

class Parser {
 public:
  Parser(std::deque<Node>& nodes, bool is_strict) : nodes_(nodes), is_strict_(is_strict) {}

  const Node& Parse(const Json& json, const std::string& space) {
    if (json.is_array()) return ParseUnion(json, space);
    const Json& named = json.is_object() ? Attribute(json, "type") : json;
    if (json.is_object() && named.is_structured()) return Parse(named, space);
    const std::string name = named == "error" && json.is_object() ? "record" : NameIn(named, true);
    const auto type =
        static_cast<Type>(std::ranges::find(kTypeNames, name) - std::begin(kTypeNames));
    if (type == Type::kUnion || (type > Type::kString && !json.is_object())) {
      return Find(name, space);
    }

    Node& node = nodes_.emplace_back(Node{type, name});
    if (type == Type::kArray || type == Type::kMap) {
      node.items = &Parse(Attribute(json, type == Type::kArray ? "items" : "values"), space);
    } else if (type > Type::kString) {
      ParseNamed(json, space, node);
    }
    ParseLogicalType(json, node);
    return node;
  }

  // Defaults come last, since one may be of a record that was not yet whole.
  std::vector<std::string> SetDefaults() {
    std::vector<std::string> warnings;
    for (const auto& [record, at, json] : defaults_) {
      Field& field = record->fields[at];
      const std::string path = fmt::format("{}.{}", record->short_name(), field.name);
      bool is_forbidden = false;
      try {
        field.default_value =
            std::make_shared<const Value>(DecodeDefault(*field.type, *json, is_forbidden));
      } catch (const FieldError& error) {
        const std::string problem = fmt::format("its default does not fit: {}", error.detail());
        if (is_strict_) throw FieldError(Code::kBadSchema, problem, path);
        warnings.push_back(fmt::format("field {}: {}; it is left out", path, problem));
        continue;
      }
      if (is_forbidden) {
        warnings.push_back(
            fmt::format("field {}: Avro forbids the default {:.60}; it is read as Gora does", path,
                        json->dump()));
      }
      Count(*field.default_value);
    }
    return warnings;
  }

 private:
  struct Default {
    Node* record;
    size_t field;
    const Json* json;
  };

  std::string NameIn(const Json& json, bool may_have_dots = false) const {
    std::string name = json.is_string() ? json.get<std::string>() : "";
    const std::string word = may_have_dots ? name.substr(name.rfind('.') + 1) : name;
    if (is_strict_ ? IsName(word) : !word.empty() && word.find('\0') == std::string::npos) {
      return name;
    }
    Refuse(fmt::format("{:.60} is no name: one has letters, digits and _, and no digit first",
                       json.dump()));
  }

  // Defaults hold copies of each other, so they could double with each record.
  void Count(const Value& value) {
    if (++default_values_ > kMaxSchemaBytes / 4) {
      throw Error(Code::kLimitExceeded, "the schema's defaults are too large");
    }
    if (value.type() == Type::kMap) {
      for (const auto& [key, item] : value.entries()) Count(item);
    } else if (!value.node().is_scalar()) {
      for (const Value& item : value.items()) Count(item);
    }
  }

  const Node& Find(const std::string& name, const std::string& space) const {
    for (const std::string& full : {FullName(name, space), name}) {
      if (const auto found = named_.find(full); found != named_.end()) return *found->second;
    }
    Refuse(fmt::format("the type {} is not defined", Quoted(name)));
  }

  const Node& ParseUnion(const Json& json, const std::string& space) {
    Node& node = nodes_.emplace_back(Node{Type::kUnion, "union"});
    std::set<std::string> names;
    for (const Json& entry : json) {
      const Node& branch = *node.branches.emplace_back(&Parse(entry, space));
      if (branch.type == Type::kUnion) Refuse("a union cannot hold a union");
      if (!names.insert(branch.name).second) {
        Refuse(fmt::format("a union has {} twice", branch.name));
      }
    }
    if (names.empty()) Refuse("a union needs a branch");
    return node;
  }

  void ParseNamed(const Json& json, const std::string& space, Node& node) {
    const bool has_space = json.contains("namespace") && !json["namespace"].is_null();
    node.name = FullName(NameIn(Attribute(json, "name"), true),
                         has_space ? json["namespace"].get<std::string>() : space);
    node.aliases = AliasesOf(json);
    const auto primitives = std::span(kTypeNames).first(static_cast<size_t>(Type::kFixed));
    if (std::ranges::count(primitives, node.short_name()) != 0 ||
        !named_.emplace(node.name, &node).second) {
      Refuse(fmt::format("the type {} is defined already", node.name));
    }
    if (node.type == Type::kRecord) return ParseFields(json, node);
    if (node.type == Type::kEnum) return ParseSymbols(json, node);
    const Json& size = Attribute(json, "size");
    if (!size.is_number_unsigned() || size.get<size_t>() > kMaxKeyBytes) {
      Refuse(fmt::format("a fixed has from 0 to {} bytes", kMaxKeyBytes));
    }
    node.size = size.get<size_t>();
  }

  void ParseSymbols(const Json& json, Node& node) const {
    std::set<std::string> seen;
    for (const Json& symbol : ListAttribute(json, "symbols")) {
      if (!seen.insert(node.symbols.emplace_back(NameIn(symbol))).second) {
        Refuse(fmt::format("the symbol {} comes twice", node.symbols.back()));
      }
    }
    if (seen.empty()) Refuse("an enum needs a symbol");
    if (!json.contains("default")) return;
    node.default_symbol = node.FindSymbol(NameIn(json["default"]));
    if (!node.default_symbol) {
      Refuse(fmt::format("the default of {} is none of its symbols", node.name));
    }
  }

  void ParseFields(const Json& json, Node& node) {
    const size_t dot = node.name.rfind('.');
    const std::string space = dot == std::string::npos ? "" : node.name.substr(0, dot);
    std::set<std::string> seen;
    for (const Json& field : ListAttribute(json, "fields")) {
      const std::string name = NameIn(Attribute(field, "name"));
      Within(&FieldError::InField, name, [&] {
        if (!seen.insert(name).second) Refuse("it comes twice");
        node.fields.push_back({name, AliasesOf(field), &Parse(Attribute(field, "type"), space)});
      });
      if (field.contains("default")) {
        defaults_.push_back({&node, node.fields.size() - 1, &field["default"]});
      }
    }
  }

  std::deque<Node>& nodes_;
  const bool is_strict_;
  std::map<std::string, const Node*> named_;
  std::vector<Default> defaults_;
  size_t default_values_ = 0;
};

template <class List, class Projection = std::identity>
std::optional<size_t> PositionOf(const List& list, std::string_view name,
                                 Projection projection = {}) {
  const auto found = std::ranges::find(list, name, projection);
  return found == list.end() ? std::nullopt : std::optional<size_t>(found - list.begin());
}

}  // namespace

std::optional<size_t> Node::FindField(std::string_view field) const {
  return PositionOf(fields, field, &Field::name);
}

std::optional<size_t> Node::FindSymbol(std::string_view symbol) const {
  return PositionOf(symbols, symbol);
}

const Node* Node::FindBranch(std::string_view branch) const {
  if (type != Type::kUnion) return branch == name || branch == short_name() ? this : nullptr;
  std::optional<size_t> at = PositionOf(branches, branch, &Node::name);
  if (!at && std::ranges::count(branches, branch, &Node::short_name) == 1) {
    at = PositionOf(branches, branch, &Node::short_name);
  }
  return at ? branches[*at] : nullptr;
}

struct Schema::Parsed {
  std::string text;
  std::deque<Node> nodes = {};
  const Node* root = nullptr;
  std::vector<std::string> warnings = {};
  bool is_valid = false;  // Whether it has passed a strict parse.
};

Schema Schema::Parse(std::string_view json) { return Parse(json, /*is_strict=*/true); }
Schema Schema::ParseWritten(std::string_view json) { return Parse(json, /*is_strict=*/false); }

Schema Schema::Parse(std::string_view json, bool is_strict) {
  static std::mutex mutex;
  static auto& known = *new std::map<std::string_view, Parsed*>();
  // A forked child must not inherit the lock from a thread that it does not have.
  [[maybe_unused]] static const int registered =
      ::pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  if (json.size() > kMaxSchemaBytes) {
    throw Error(Code::kLimitExceeded,
                fmt::format("a schema has at most {} bytes", kMaxSchemaBytes));
  }
  const Json tree = ParseJson(json, Code::kBadSchema, /*has_comments=*/true);
  CheckJsonDepth(tree, 0);
  auto parsed = std::make_unique<Parsed>(Parsed{tree.dump()});
  const std::lock_guard lock(mutex);
  const auto same = known.find(parsed->text);
  if (same != known.end() && (same->second->is_valid || !is_strict)) return Schema(same->second);
  try {
    Parser parser(parsed->nodes, is_strict);
    parsed->root = &parser.Parse(tree, "");
    parsed->warnings = parser.SetDefaults();
  } catch (const Json::type_error& error) {
    Refuse(fmt::format("an attribute has the wrong type: {}", error.what()));
  }
  if (same != known.end()) {
    same->second->is_valid = true;
    return Schema(same->second);
  }
  parsed->is_valid = is_strict;
  known.emplace(parsed->text, parsed.get());
  return Schema(parsed.release());
}

const Node& Schema::root() const { return *parsed_->root; }
const std::string& Schema::text() const { return parsed_->text; }
const std::vector<std::string>& Schema::warnings() const { return parsed_->warnings; }

}  // namespace colonnade::avro
