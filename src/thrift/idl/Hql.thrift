// The HQL calls of Hypertable 0.9.8.11. As in Client.thrift, nothing here may change.

include "Client.thrift"

namespace cpp Hypertable.ThriftGen
namespace java org.hypertable.thriftgen
namespace perl Hypertable.ThriftGen2
namespace php Hypertable_ThriftGen2
namespace py hyperthrift.gen2
namespace rb Hypertable.ThriftGen

struct HqlResult {
  1: optional list<string> results  // The text that the statement prints.
  2: optional list<Client.Cell> cells
  3: optional i64 scanner  // Instead of cells, with `unbuffered`. The caller closes it.
  4: optional i64 mutator  // Holds the cells, with `noflush`. The caller closes it.
}

struct HqlResult2 {
  1: optional list<string> results
  2: optional list<Client.CellAsArray> cells
  3: optional i64 scanner
  4: optional i64 mutator
}

struct HqlResultAsArrays {
  1: optional list<string> results
  2: optional list<Client.CellAsArray> cells
  3: optional i64 scanner
  4: optional i64 mutator
}

service HqlService extends Client.ClientService {
  // Each runs one statement in the namespace.
  HqlResult hql_exec(1: i64 ns, 2: string command, 3: bool noflush = false,
      4: bool unbuffered = false) throws (1: Client.ClientException e)
  HqlResultAsArrays hql_exec_as_arrays(1: i64 ns, 2: string command, 3: bool noflush = false,
      4: bool unbuffered = false) throws (1: Client.ClientException e)
  HqlResult hql_query(1: i64 ns, 2: string command) throws (1: Client.ClientException e)
  HqlResultAsArrays hql_query_as_arrays(1: i64 ns, 2: string command)
      throws (1: Client.ClientException e)

  // Older names of the two that return arrays.
  HqlResult2 hql_exec2(1: i64 ns, 2: string command, 3: bool noflush = false,
      4: bool unbuffered = false) throws (1: Client.ClientException e)
  HqlResult2 hql_query2(1: i64 ns, 2: string command) throws (1: Client.ClientException e)
}
