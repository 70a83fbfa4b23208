import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hypertable.thrift.SerializedCellsFlag.AUTO_ASSIGN;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import org.apache.thrift.TConfiguration;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.layered.TFramedTransport;
import org.hypertable.thrift.SerializedCellsReader;
import org.hypertable.thrift.SerializedCellsWriter;
import org.hypertable.thriftgen.Cell;
import org.hypertable.thriftgen.ClientException;
import org.hypertable.thriftgen.HqlService;
import org.hypertable.thriftgen.Key;
import org.hypertable.thriftgen.KeyFlag;
import org.hypertable.thriftgen.RowInterval;
import org.hypertable.thriftgen.ScanSpec;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.DBException;
import site.ycsb.Status;

/**
 * YCSB's binding for a Colonnade server, at the properties {@code host} and {@code port}. Each
 * field is a qualifier of the family {@code f}, and each write is durable. It creates the table.
 */
public final class ColonnadeClient extends DB {
  private static final String FAMILY = "f";
  private static final int TABLE_EXISTS = 262145;
  /** The server's largest reply. Thrift's default drops the connection above 16,384,000 bytes. */
  private static final int MAX_FRAME_BYTES = 320 << 20;

  private TTransport transport;
  private HqlService.Client client;
  private long root;

  @Override
  public void init() throws DBException {
    String host = getProperties().getProperty("host", "127.0.0.1");
    int port = Integer.parseInt(getProperties().getProperty("port", "15867"));
    try {
      TConfiguration limits = new TConfiguration();
      limits.setMaxMessageSize(MAX_FRAME_BYTES);
      transport = new TFramedTransport(new TSocket(limits, host, port), MAX_FRAME_BYTES);
      transport.open();
      client = new HqlService.Client(new TBinaryProtocol(transport));
      root = client.namespace_open("/");
      String table = getProperties().getProperty("table", "usertable");
      if (!table.matches("\\w+")) {
        throw new DBException("the table's name must be a word");
      }
      client.hql_query(root, "CREATE TABLE '" + table + "' (" + FAMILY + " MAX_VERSIONS 1)");
    } catch (ClientException error) {
      if (error.code != TABLE_EXISTS) {
        throw new DBException(error);
      }
    } catch (TException error) {
      throw new DBException(error);
    }
  }

  @Override
  public void cleanup() {
    transport.close();
  }

  @Override
  public Status read(
      String table, String key, Set<String> fields, Map<String, ByteIterator> result) {
    return attempt(() -> {
      ByteBuffer cells = fields == null
          ? client.get_row_serialized(root, table, key)
          : client.get_cells_serialized(
                root, table, specOf(new RowInterval().setStart_row(key).setEnd_row(key), fields));
      SerializedCellsReader reader = readerOf(cells);
      while (reader.next()) {
        put(reader, result);
      }
      return result.isEmpty() ? Status.NOT_FOUND : Status.OK;
    });
  }

  @Override
  public Status scan(String table, String start, int count, Set<String> fields,
      Vector<HashMap<String, ByteIterator>> result) {
    return attempt(() -> {
      ScanSpec spec = specOf(new RowInterval().setStart_row(start), fields).setRow_limit(count);
      SerializedCellsReader reader = readerOf(client.get_cells_serialized(root, table, spec));
      for (byte[] row = null; reader.next(); row = reader.get_row()) {
        if (!Arrays.equals(reader.get_row(), row)) {
          result.add(new HashMap<>());
        }
        put(reader, result.lastElement());
      }
      return Status.OK;
    });
  }

  @Override
  public Status update(String table, String key, Map<String, ByteIterator> values) {
    return attempt(() -> {
      SerializedCellsWriter cells = new SerializedCellsWriter(2048, true);
      values.forEach(
          (field, value)
              -> cells.add(key, FAMILY, field, AUTO_ASSIGN, ByteBuffer.wrap(value.toArray())));
      client.set_cells_serialized(root, table, cells.buffer());
      return Status.OK;
    });
  }

  @Override
  public Status insert(String table, String key, Map<String, ByteIterator> values) {
    return update(table, key, values);
  }

  @Override
  public Status delete(String table, String key) {
    return attempt(() -> {
      client.set_cell(root, table, new Cell(new Key().setRow(key).setFlag(KeyFlag.DELETE_ROW)));
      return Status.OK;
    });
  }

  private interface Operation {
    Status run() throws TException;
  }

  private static Status attempt(Operation operation) {
    try {
      return operation.run();
    } catch (TException error) {
      System.err.println(error);
      return Status.ERROR;
    }
  }

  private static ScanSpec specOf(RowInterval rows, Set<String> fields) {
    ScanSpec spec = new ScanSpec().setRow_intervals(List.of(rows));
    if (fields != null) {
      fields.forEach(field -> spec.addToColumns(FAMILY + ":" + field));
    }
    return spec;
  }

  private static SerializedCellsReader readerOf(ByteBuffer cells) {
    SerializedCellsReader reader = new SerializedCellsReader(null);
    reader.reset(cells);
    return reader;
  }

  private static void put(SerializedCellsReader cell, Map<String, ByteIterator> record) {
    record.put(new String(cell.get_column_qualifier(), UTF_8),
        new ByteArrayByteIterator(cell.get_value()));
  }
}
