import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.DBException;
import site.ycsb.Status;

/** Stands in for YCSB's own binding of HBase: one connection, and a synced put for each write. */
public final class HBaseClient extends DB {
  private static final byte[] FAMILY = Bytes.toBytes("f");
  private static final TableName NAME = TableName.valueOf("usertable");
  private static Connection connection;

  private Table table;

  @Override
  public void init() throws DBException {
    try {
      table = connect().getTable(NAME);
    } catch (IOException error) {
      throw new DBException(error);
    }
  }

  private static synchronized Connection connect() throws IOException {
    if (connection == null) {
      connection = ConnectionFactory.createConnection();
      Admin admin = connection.getAdmin();
      if (!admin.tableExists(NAME)) {
        admin.createTable(TableDescriptorBuilder.newBuilder(NAME)
                .setColumnFamily(ColumnFamilyDescriptorBuilder.of(FAMILY))
                .build());
      }
    }
    return connection;
  }

  @Override
  public Status read(
      String name, String key, Set<String> fields, Map<String, ByteIterator> result) {
    Get get = new Get(Bytes.toBytes(key));
    if (fields != null) {
      fields.forEach(field -> get.addColumn(FAMILY, Bytes.toBytes(field)));
    }
    Status status = attempt(() -> putAll(table.get(get), result));
    return status.isOk() && result.isEmpty() ? Status.NOT_FOUND : status;
  }

  @Override
  public Status scan(String name, String start, int count, Set<String> fields,
      Vector<HashMap<String, ByteIterator>> result) {
    Scan scan = new Scan()
                    .withStartRow(Bytes.toBytes(start))
                    .setLimit(count)
                    .setCaching(count)
                    .setReadType(Scan.ReadType.PREAD);
    if (fields != null) {
      fields.forEach(field -> scan.addColumn(FAMILY, Bytes.toBytes(field)));
    }
    return attempt(() -> {
      try (ResultScanner rows = table.getScanner(scan)) {
        for (Result row : rows) {
          result.add(new HashMap<>());
          putAll(row, result.lastElement());
        }
      }
    });
  }

  @Override
  public Status update(String name, String key, Map<String, ByteIterator> values) {
    Put put = new Put(Bytes.toBytes(key)).setDurability(Durability.FSYNC_WAL);
    values.forEach((field, value) -> put.addColumn(FAMILY, Bytes.toBytes(field), value.toArray()));
    return attempt(() -> table.put(put));
  }

  @Override
  public Status insert(String name, String key, Map<String, ByteIterator> values) {
    return update(name, key, values);
  }

  @Override
  public Status delete(String name, String key) {
    return attempt(
        () -> table.delete(new Delete(Bytes.toBytes(key)).setDurability(Durability.FSYNC_WAL)));
  }

  private interface Operation {
    void run() throws IOException;
  }

  private static Status attempt(Operation operation) {
    try {
      operation.run();
      return Status.OK;
    } catch (IOException error) {
      System.err.println(error);
      return Status.ERROR;
    }
  }

  private static void putAll(Result row, Map<String, ByteIterator> record) {
    for (Cell cell : row.rawCells()) {
      record.put(Bytes.toString(CellUtil.cloneQualifier(cell)),
          new ByteArrayByteIterator(CellUtil.cloneValue(cell)));
    }
  }
}
