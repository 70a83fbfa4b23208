#pragma once

#include <cstdint>

#include "colonnade/hql.h"
#include "console/job.h"

// The ways in which a job sends a result to the page. Each reads it to its end, as fast as the page
// takes it. REQUIRES: the result has `rows` or `cells`.
namespace colonnade::console {

// Sends events of the kind "rows", each with some rows and with all columns so far.
// The last is sent even if it has no rows. Returns the number of rows.
int64_t SendRows(hql::Result& result, Job& job);

// Sends nothing, and returns the number of rows that SendRows() would.
int64_t CountRows(hql::Result& result);

// Sends events of the kind "bytes", which in base64 add up to what `colonnade export` writes.
void SendCsv(hql::Result& result, Job& job);

}  // namespace colonnade::console
