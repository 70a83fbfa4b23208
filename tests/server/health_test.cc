
#include <gmock/gmock.h>

#include "colonnade/activity.h"

namespace colonnade::test {
namespace {

using testing::FieldsAre;
using Level = Health::Level;

TEST(Health, TellsOfBothAFaultAndAWarning) {
  EXPECT_THAT(Health::Of(ServerLoad()), FieldsAre(Level::kOk, ""));
  EXPECT_THAT(Health::Of(ServerLoad{.warning = "clock"}), FieldsAre(Level::kWarning, "clock"));
  EXPECT_THAT(Health::Of(ServerLoad{.fault = "disk", .warning = "clock"}),
              FieldsAre(Level::kCritical, "disk; clock"));
  EXPECT_THAT(Health::Of(std::nullopt), FieldsAre(Level::kCritical, "the storage does not answer"));
}

}  // namespace
}  // namespace colonnade::test
