// Batches as the structs of Arrow's C interface.

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <stdexcept>

#include "colonnade/columnar.h"
#include "model/text.h"

namespace colonnade::columnar {
namespace {

// Returns the schema, array or stream as the owner of `owned`, which its `release` deletes.
template <class Node, class Owned>
Node Owning(Node node, std::unique_ptr<Owned> owned) {
  node.private_data = owned.release();
  node.release = [](Node* self) {
    delete static_cast<Owned*>(self->private_data);
    self->release = nullptr;
  };
  return node;
}

// What a schema or an array points to. Each child has parts of its own, because the consumer may
// move it out and keep it for longer than its parent.
template <class Node>
struct Parts {
  ~Parts() {
    for (Node& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  std::string name;
  std::string format;
  BatchPtr batch;
  std::vector<const void*> buffers;
  std::vector<Node> children;
  std::vector<Node*> pointers;
};

// Returns the schema or array as the owner of the parts, pointing to their children.
template <class Node>
Node WithChildren(Node node, std::unique_ptr<Parts<Node>> parts) {
  for (Node& child : parts->children) parts->pointers.push_back(&child);
  node.n_children = std::ssize(parts->pointers);
  node.children = parts->pointers.data();
  return Owning(node, std::move(parts));
}

// Returns Arrow's format string for a type.
std::string FormatOf(const Column& column) {
  switch (column.type()) {
    case ColumnType::kDecimal:
      return fmt::format("d:{},{}", column.decimal_type().precision, column.decimal_type().scale);
    case ColumnType::kDate:
      return "tdD";
    case ColumnType::kTimestamp:
      return "tsu:";
    case ColumnType::kTimestampTz:
      return "tsu:UTC";
    case ColumnType::kText:
      return "u";
    case ColumnType::kBytes:
      return "z";
    case ColumnType::kBoolean:
      return "b";
    case ColumnType::kReal:
      return "g";
    default:
      return "l";
  }
}

ArrowArray ArrayOver(size_t rows, size_t missing, std::unique_ptr<Parts<ArrowArray>> parts) {
  ArrowArray array = {};
  array.length = static_cast<int64_t>(rows);
  array.null_count = static_cast<int64_t>(missing);
  array.n_buffers = std::ssize(parts->buffers);
  array.buffers = parts->buffers.data();
  return WithChildren(array, std::move(parts));
}

// What a stream owns.
struct StreamState {
  static StreamState& Of(ArrowArrayStream* stream) {
    return *static_cast<StreamState*>(stream->private_data);
  }

  // Returns the next array, or a released one at the end.
  ArrowArray Next() const {
    const BatchPtr batch = next();
    const auto changed =
        std::ranges::mismatch(batch->columns, shape->columns, {}, NameAndType, NameAndType).in1;
    if (changed != batch->columns.end()) {
      throw std::runtime_error(fmt::format(
          "the first rows did not show the column {} or its type, and a stream cannot change its "
          "columns: select them by name, or use to_arrow()",
          Quoted(changed->name())));
    }
    if (batch->rows == 0) return {};
    if (batch->columns.size() < shape->columns.size()) {
      throw std::runtime_error(fmt::format("a batch lacks the stream's column {}",
                                           Quoted(shape->columns[batch->columns.size()].name())));
    }
    return ToArrowArray(batch);
  }

  static std::pair<std::string_view, ColumnType> NameAndType(const Column& column) {
    return {column.name(), column.type()};
  }

  BatchPtr shape;
  std::function<BatchPtr()> next;
  std::string error = {};
};

}  // namespace

ArrowSchema ToArrowSchema(const Batch& batch) {
  auto parts = std::make_unique<Parts<ArrowSchema>>();
  for (const Column& column : batch.columns) {
    auto own = std::make_unique<Parts<ArrowSchema>>();
    own->name = column.name();
    own->format = FormatOf(column);
    ArrowSchema child = {};
    child.format = own->format.c_str();
    child.name = own->name.c_str();
    child.flags = ARROW_FLAG_NULLABLE;
    parts->children.push_back(Owning(child, std::move(own)));
  }
  ArrowSchema schema = {};
  schema.format = "+s";  // A struct.
  schema.name = "";
  return WithChildren(schema, std::move(parts));
}

ArrowArray ToArrowArray(const BatchPtr& batch) {
  auto parts = std::make_unique<Parts<ArrowArray>>();
  parts->buffers = {nullptr};  // No row is missing, so there is no bitmap.
  for (const Column& column : batch->columns) {
    assert(column.size() == batch->rows);
    auto own = std::make_unique<Parts<ArrowArray>>();
    own->batch = batch;
    own->buffers = column.Buffers();
    parts->children.push_back(ArrayOver(batch->rows, column.missing(), std::move(own)));
  }
  return ArrayOver(batch->rows, 0, std::move(parts));
}

ArrowArrayStream ToArrowStream(BatchPtr shape, std::function<BatchPtr()> next) {
  ArrowArrayStream stream = {};
  stream.get_schema = [](ArrowArrayStream* self, ArrowSchema* schema) {
    *schema = ToArrowSchema(*StreamState::Of(self).shape);
    return 0;
  };
  stream.get_next = [](ArrowArrayStream* self, ArrowArray* array) {
    try {
      *array = StreamState::Of(self).Next();
      return 0;
    } catch (const std::exception& error) {
      StreamState::Of(self).error = error.what();
      return EIO;
    }
  };
  stream.get_last_error = [](ArrowArrayStream* self) {
    return StreamState::Of(self).error.c_str();
  };
  return Owning(stream, std::make_unique<StreamState>(std::move(shape), std::move(next)));
}

}  // namespace colonnade::columnar
