#include "arrow.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <stdexcept>

#include "model/text.h"

namespace colonnade::python {
namespace {

// The layout of these three is Arrow's. Whoever has one calls its `release` once, and may have
// moved it, or any of its children, elsewhere by then.
struct Schema {
  const char* format = nullptr;
  const char* name = nullptr;
  const char* metadata = nullptr;
  int64_t flags = 0;
  int64_t child_count = 0;
  Schema** children = nullptr;
  Schema* dictionary = nullptr;
  void (*release)(Schema*) = nullptr;
  void* owned = nullptr;
};

struct Array {
  int64_t length = 0;
  int64_t null_count = 0;
  int64_t offset = 0;
  int64_t buffer_count = 0;
  int64_t child_count = 0;
  const void** buffers = nullptr;
  Array** children = nullptr;
  Array* dictionary = nullptr;
  void (*release)(Array*) = nullptr;
  void* owned = nullptr;
};

struct ArrayStream {
  int (*get_schema)(ArrayStream*, Schema*) = nullptr;
  int (*get_next)(ArrayStream*, Array*) = nullptr;
  const char* (*get_last_error)(ArrayStream*) = nullptr;
  void (*release)(ArrayStream*) = nullptr;
  void* owned = nullptr;
};

template <class Node>
void ReleaseIfHeld(Node& node) {
  if (node.release != nullptr) node.release(&node);
}

template <class Node, class Owned>
Node Owning(Node node, std::unique_ptr<Owned> owned) {
  node.owned = owned.release();
  node.release = [](Node* self) {
    delete static_cast<Owned*>(self->owned);
    self->release = nullptr;
  };
  return node;
}

// What a schema or an array points to.
template <class Node>
struct Parts {
  ~Parts() { std::ranges::for_each(children, ReleaseIfHeld<Node>); }

  std::string name;
  BatchPtr batch;
  std::vector<const void*> buffers;
  std::vector<Node> children;
  std::vector<Node*> pointers;
};

template <class Node>
Node WithChildren(Node node, std::unique_ptr<Parts<Node>> parts) {
  for (Node& child : parts->children) parts->pointers.push_back(&child);
  node.child_count = std::ssize(parts->pointers);
  node.children = parts->pointers.data();
  return Owning(node, std::move(parts));
}

const char* FormatOf(ColumnType type) {
  constexpr const char* kFormats[] = {"u", "z", "b", "l", "g", "l"};
  return kFormats[static_cast<size_t>(type)];
}

Schema SchemaOf(const Batch& batch) {
  constexpr int64_t kNullable = 2;
  auto parts = std::make_unique<Parts<Schema>>();
  for (const Column& column : batch.columns) {
    auto own = std::make_unique<Parts<Schema>>();
    own->name = column.name();
    const Schema child{
        .format = FormatOf(column.type()), .name = own->name.c_str(), .flags = kNullable};
    parts->children.push_back(Owning(child, std::move(own)));
  }
  return WithChildren(Schema{.format = "+s", .name = ""}, std::move(parts));
}

Array ArrayOver(size_t rows, size_t missing, std::unique_ptr<Parts<Array>> parts) {
  const Array array{.length = static_cast<int64_t>(rows),
                    .null_count = static_cast<int64_t>(missing),
                    .buffer_count = std::ssize(parts->buffers),
                    .buffers = parts->buffers.data()};
  return WithChildren(array, std::move(parts));
}

Array ArrayOf(const BatchPtr& batch) {
  auto parts = std::make_unique<Parts<Array>>();
  parts->buffers = {nullptr};
  for (const Column& column : batch->columns) {
    auto own = std::make_unique<Parts<Array>>();
    own->batch = batch;
    own->buffers = column.Buffers();
    parts->children.push_back(ArrayOver(batch->rows, column.missing(), std::move(own)));
  }
  return ArrayOver(batch->rows, 0, std::move(parts));
}

struct StreamState {
  static StreamState& Of(ArrayStream* stream) { return *static_cast<StreamState*>(stream->owned); }

  Array Next() const {
    const BatchPtr batch = next();
    const auto changed =
        std::ranges::mismatch(batch->columns, first->columns, {}, Shape, Shape).in1;
    if (changed != batch->columns.end()) {
      throw std::runtime_error(fmt::format(
          "the first rows did not show the column {} or its type, and a stream cannot change its "
          "columns: select them by name, or use to_arrow()",
          Quoted(changed->name())));
    }
    return batch->rows == 0 ? Array() : ArrayOf(batch);
  }

  static std::pair<std::string_view, ColumnType> Shape(const Column& column) {
    return {column.name(), column.type()};
  }

  BatchPtr first;
  std::function<BatchPtr()> next;
  std::string error = {};
};

template <class Node>
nanobind::capsule CapsuleOf(Node node, const char* name) {
  return {new Node(node), name, [](void* pointer) noexcept {
            const std::unique_ptr<Node> held(static_cast<Node*>(pointer));
            ReleaseIfHeld(*held);
          }};
}

}  // namespace

nanobind::capsule SchemaCapsule(const Batch& batch) {
  return CapsuleOf(SchemaOf(batch), "arrow_schema");
}

nanobind::capsule ArrayCapsule(const BatchPtr& batch) {
  return CapsuleOf(ArrayOf(batch), "arrow_array");
}

nanobind::capsule StreamCapsule(BatchPtr first, std::function<BatchPtr()> next) {
  ArrayStream stream;
  stream.get_schema = [](ArrayStream* self, Schema* schema) {
    *schema = SchemaOf(*StreamState::Of(self).first);
    return 0;
  };
  stream.get_next = [](ArrayStream* self, Array* array) {
    try {
      *array = StreamState::Of(self).Next();
      return 0;
    } catch (const std::exception& error) {
      StreamState::Of(self).error = error.what();
      return EIO;
    }
  };
  stream.get_last_error = [](ArrayStream* self) { return StreamState::Of(self).error.c_str(); };
  return CapsuleOf(Owning(stream, std::make_unique<StreamState>(std::move(first), std::move(next))),
                   "arrow_array_stream");
}

}  // namespace colonnade::python
