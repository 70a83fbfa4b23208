import com.datastax.driver.core.Cluster;
import com.datastax.driver.core.ColumnDefinitions;
import com.datastax.driver.core.PreparedStatement;
import com.datastax.driver.core.ResultSet;
import com.datastax.driver.core.Row;
import com.datastax.driver.core.Session;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.Status;

/** Stands in for YCSB's own binding of Cassandra: one session, and prepared statements. */
public final class CassandraClient extends DB {
  private static final Map<String, PreparedStatement> prepared = new ConcurrentHashMap<>();
  private static Session session;

  @Override
  public void init() {
    synchronized (prepared) {
      if (session != null) {
        return;
      }
      int port = Integer.parseInt(getProperties().getProperty("port"));
      session = Cluster.builder()
                    .addContactPoint("127.0.0.1")
                    .withPort(port)
                    .withoutMetrics()
                    .build()
                    .connect();
      session.execute("CREATE KEYSPACE IF NOT EXISTS ycsb WITH replication = {'class': "
          + "'SimpleStrategy', 'replication_factor': 1}");
      String fields = IntStream.range(0, 10)
                          .mapToObj(n -> "field" + n + " blob")
                          .collect(Collectors.joining(", "));
      session.execute(
          "CREATE TABLE IF NOT EXISTS ycsb.usertable (id text PRIMARY KEY, " + fields + ")");
    }
  }

  @Override
  public Status read(
      String table, String key, Set<String> fields, Map<String, ByteIterator> result) {
    Row row = execute(select(table, fields) + "id = ?", key).one();
    if (row == null) {
      return Status.NOT_FOUND;
    }
    putAll(row, result);
    return Status.OK;
  }

  /** Cassandra has rows in the order of their hashes, so that is the order of a scan. */
  @Override
  public Status scan(String table, String start, int count, Set<String> fields,
      Vector<HashMap<String, ByteIterator>> result) {
    for (Row row : execute(select(table, fields) + "token(id) >= token(?) LIMIT ?", start, count)) {
      result.add(new HashMap<>());
      putAll(row, result.lastElement());
    }
    return Status.OK;
  }

  @Override
  public Status update(String table, String key, Map<String, ByteIterator> values) {
    List<Object> bound = new ArrayList<>();
    values.values().forEach(value -> bound.add(ByteBuffer.wrap(value.toArray())));
    bound.add(key);
    execute("UPDATE ycsb." + table + " SET " + String.join(" = ?, ", values.keySet())
            + " = ? WHERE id = ?",
        bound.toArray());
    return Status.OK;
  }

  @Override
  public Status insert(String table, String key, Map<String, ByteIterator> values) {
    return update(table, key, values);
  }

  @Override
  public Status delete(String table, String key) {
    execute("DELETE FROM ycsb." + table + " WHERE id = ?", key);
    return Status.OK;
  }

  private static String select(String table, Set<String> fields) {
    return "SELECT " + (fields == null ? "*" : String.join(", ", fields)) + " FROM ycsb." + table
        + " WHERE ";
  }

  private static ResultSet execute(String statement, Object... values) {
    return session.execute(prepared.computeIfAbsent(statement, session::prepare).bind(values));
  }

  private static void putAll(Row row, Map<String, ByteIterator> record) {
    ColumnDefinitions columns = row.getColumnDefinitions();
    for (int at = 0; at < columns.size(); ++at) {
      ByteBuffer value = row.getBytesUnsafe(at);
      if (value != null && !columns.getName(at).equals("id")) {
        byte[] bytes = new byte[value.remaining()];
        value.get(bytes);
        record.put(columns.getName(at), new ByteArrayByteIterator(bytes));
      }
    }
  }
}
