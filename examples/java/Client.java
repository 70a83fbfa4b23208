import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hypertable.thrift.SerializedCellsFlag.AUTO_ASSIGN;

import org.apache.thrift.TConfiguration;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.layered.TFramedTransport;
import org.hypertable.thrift.SerializedCellsReader;
import org.hypertable.thrift.SerializedCellsWriter;
import org.hypertable.thriftgen.*;

/** A Hypertable client in Java. docs/thrift.md tells how to generate the stubs and run it. */
public final class Client {
  /** The server's largest reply. Thrift's default drops the connection above 16,384,000 bytes. */
  private static final int MAX_FRAME_BYTES = 320 << 20;

  public static void main(String[] args) throws TException {
    TConfiguration limits = new TConfiguration();
    limits.setMaxMessageSize(MAX_FRAME_BYTES);
    TSocket socket = new TSocket(limits, args[0], Integer.parseInt(args[1]));
    try (TTransport transport = new TFramedTransport(socket, MAX_FRAME_BYTES)) {
      transport.open();
      run(new HqlService.Client(new TBinaryProtocol(transport)));
    }
  }

  private static void run(HqlService.Client client) throws TException {
    long ns = client.namespace_open("/tmp");
    client.hql_query(ns, "DROP TABLE IF EXISTS birds");
    client.hql_query(ns, "CREATE TABLE birds (name, seen COUNTER)");

    Cell name = new Cell(new Key("wren", "name", "la", KeyFlag.INSERT));
    client.set_cell(ns, "birds", name.setValue(UTF_8.encode("Troglodytes")));
    SerializedCellsWriter cells = new SerializedCellsWriter(16, true);
    for (String bird : new String[] {"wren", "swift", "wren"}) {
      cells.add(bird, "seen", null, AUTO_ASSIGN, UTF_8.encode("+1"));
    }
    long mutator = client.mutator_open(ns, "birds", 0, 0);
    client.mutator_set_cells_serialized(mutator, cells.buffer(), false);
    client.mutator_close(mutator);

    long scanner = client.scanner_open(ns, "birds", new ScanSpec().setVersions(1));
    SerializedCellsReader reader = new SerializedCellsReader(null);
    do {
      reader.reset(client.scanner_get_cells_serialized(scanner));
      while (reader.next()) {
        System.out.printf("%s %s %s%n", new String(reader.get_row(), UTF_8),
            new String(reader.get_column_family(), UTF_8), new String(reader.get_value(), UTF_8));
      }
    } while (!reader.eos());
    client.scanner_close(scanner);

    Cell song = new Cell(new Key("wren", "name", "song", KeyFlag.INSERT));
    client.set_cell(ns, "birds", song.setValue(new byte[20_000_000]));
    System.out.println(client.get_cell(ns, "birds", "wren", "name:song").remaining() + " bytes");

    try {
      client.get_row(ns, "fish", "pike");
    } catch (ClientException error) {
      System.out.println("error " + error.code);
    }
  }
}
