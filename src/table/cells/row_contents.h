#pragma once

#include <absl/functional/function_ref.h>

#include <list>
#include <optional>
#include <string>
#include <string_view>

#include "table/cells/table_view.h"

namespace colonnade {

// What is live in one row, as far as an index needs to know.
class RowContents {
 public:
  explicit RowContents(std::string row_part);
  RowContents(const RowContents&) = delete;
  RowContents& operator=(const RowContents&) = delete;
  virtual ~RowContents() = default;

  std::string_view row() const { return row_; }
  // Returns a column's first live version, with its value as users see it. `qualifier` must
  // outlive this object.
  virtual const std::optional<StoredVersion>& Current(const FamilyLayout& family,
                                                      std::string_view qualifier) = 0;
  // Returns whether the family has a live version in a column whose qualifier is not empty.
  virtual bool HasQualifiedColumn(const FamilyLayout& family) = 0;
  // Returns whether the row has any live version.
  virtual bool IsLive() = 0;

 protected:
  const std::string row_part_;

 private:
  std::string row_scratch_;
  std::string_view row_;
};

// Finds what is live among the versions of a row. It remembers what it has read, so the row must
// not change meanwhile.
class VersionedRow : public RowContents {
 public:
  VersionedRow(const TableView& view, std::string row_part)
      : RowContents(std::move(row_part)), view_(view) {}

  const std::optional<StoredVersion>& Current(const FamilyLayout& family,
                                              std::string_view qualifier) final;
  bool HasQualifiedColumn(const FamilyLayout& family) final;
  bool IsLive() final;

 protected:
  // Is shown a version, and returns true to end the visit.
  using Visitor = absl::FunctionRef<bool(const FamilyLayout& family, std::string_view column_key,
                                         const StoredVersion& version)>;

  // Calls `visit` with each version of a live family whose key has the prefix, in order.
  virtual void Visit(const Space& space, std::string_view prefix, Visitor visit) = 0;
  // Returns what a key holds. Its value lasts until the next call.
  virtual std::optional<StoredVersion> Get(const FamilyLayout& family, std::string_view key) = 0;

  const TableView& view_;

 private:
  struct Known {
    const FamilyLayout* family;
    std::string_view qualifier;
    std::optional<StoredVersion> version = {};
    std::string value = {};
  };

  bool HasLiveVersion(const Space& space, std::string_view prefix, std::string_view except_column);

  std::list<Known> known_;
};

// A row as it is stored.
class StoredRow final : public VersionedRow {
 public:
  using VersionedRow::VersionedRow;

 private:
  void Visit(const Space& space, std::string_view prefix, Visitor visit) override;
  std::optional<StoredVersion> Get(const FamilyLayout& family, std::string_view key) override;

  std::optional<std::string> stored_;
};

}  // namespace colonnade
