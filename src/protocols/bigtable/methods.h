#pragma once

#include "bigtable_admin.pb.h"
#include "bigtable_data.pb.h"
#include "protocols/bigtable/call.h"

// Bigtable's methods (docs/bigtable.md). Each throws an Error, of which the client gets StatusOf().
namespace colonnade::bigtable {

namespace v2 = google::bigtable::v2;
namespace admin = google::bigtable::admin::v2;
using google::protobuf::Empty;

// In read_methods.cc.
void ReadRows(const Call& call, const v2::ReadRowsRequest& in, Send<v2::ReadRowsResponse> send);
void SampleRowKeys(const Call& call, const v2::SampleRowKeysRequest& in,
                   Send<v2::SampleRowKeysResponse> send);
void PingAndWarm(const Call& call, const v2::PingAndWarmRequest& in, v2::PingAndWarmResponse& out);

// In write_methods.cc.
void MutateRow(const Call& call, const v2::MutateRowRequest& in, v2::MutateRowResponse& out);
void MutateRows(const Call& call, const v2::EncodedMutateRowsRequest& in,
                Send<v2::MutateRowsResponse> send);

// In edit_methods.cc.
void CheckAndMutateRow(const Call& call, const v2::CheckAndMutateRowRequest& in,
                       v2::CheckAndMutateRowResponse& out);
void ReadModifyWriteRow(const Call& call, const v2::ReadModifyWriteRowRequest& in,
                        v2::ReadModifyWriteRowResponse& out);

// In admin_methods.cc.
void CreateTable(const Call& call, const admin::CreateTableRequest& in, admin::Table& out);
void GetTable(const Call& call, const admin::GetTableRequest& in, admin::Table& out);
void ListTables(const Call& call, const admin::ListTablesRequest& in,
                admin::ListTablesResponse& out);
void DeleteTable(const Call& call, const admin::DeleteTableRequest& in, Empty& out);
void UpdateTable(const Call& call, const admin::UpdateTableRequest& in, admin::Operation& out);
void ModifyColumnFamilies(const Call& call, const admin::ModifyColumnFamiliesRequest& in,
                          admin::Table& out);
void DropRowRange(const Call& call, const admin::DropRowRangeRequest& in, Empty& out);
void GenerateConsistencyToken(const Call& call, const admin::GenerateConsistencyTokenRequest& in,
                              admin::GenerateConsistencyTokenResponse& out);
void CheckConsistency(const Call& call, const admin::CheckConsistencyRequest& in,
                      admin::CheckConsistencyResponse& out);

}  // namespace colonnade::bigtable
