#include "table/maintenance/across_snapshots.h"

#include <algorithm>

#include "table/packs/unpacking.h"

namespace colonnade {

void AcrossSnapshots(const std::string& progress, absl::FunctionRef<void()> pass) {
  constexpr int kMostInVain = 3;
  std::string before;
  for (int in_vain = 0;;) {
    before = progress;
    try {
      return pass();
    } catch (const Error& error) {
      in_vain = progress == before ? in_vain + 1 : 0;
      if (error.code() != Code::kBadSnapshot || in_vain == kMostInVain) throw;
    }
  }
}

void AcrossSnapshots(Core& core, const TableState& table, const Layout& layout,
                     std::optional<Timestamp> time,
                     absl::FunctionRef<void(const TableView& view, std::string& from)> pass) {
  std::string from;
  AcrossSnapshots(from, [&] {
    const UnpackingReader snapshot(core.engine->TakeSnapshot());
    core.catalog.Refresh();  // That tells of the pending erases which the snapshot has.
    table.layout();          // This throws if the table has been dropped.
    pass(TableView(snapshot, table, layout, time ? *time : core.expiry.Now()), from);
  });
}

std::string_view RestartKeyOf(const Layout& layout, const Space& space, std::string_view key) {
  const bool is_group = std::ranges::any_of(
      layout.record().groups, [&space](const auto& group) { return group.second.id == space.id; });
  const FamilyLayout* const family = is_group ? layout.FindFamily(FamilyIdOf(key)) : nullptr;
  return family != nullptr ? ColumnKeyOf(*family, key) : key;
}

}  // namespace colonnade
