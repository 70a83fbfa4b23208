import com.google.cloud.bigtable.admin.v2.BigtableTableAdminClient;
import com.google.cloud.bigtable.admin.v2.models.CreateTableRequest;
import com.google.cloud.bigtable.admin.v2.models.GCRules;
import com.google.cloud.bigtable.data.v2.BigtableDataClient;
import com.google.cloud.bigtable.data.v2.BigtableDataSettings;
import com.google.cloud.bigtable.data.v2.models.Query;
import com.google.cloud.bigtable.data.v2.models.ReadModifyWriteRow;
import com.google.cloud.bigtable.data.v2.models.Row;
import com.google.cloud.bigtable.data.v2.models.TableId;
import com.google.cloud.bigtable.data.v2.stub.metrics.NoopMetricsProvider;
import java.io.IOException;
import java.util.List;

/**
 * Counts the visits of a page with Google's Bigtable client.
 *
 * <pre>BIGTABLE_EMULATOR_HOST=127.0.0.1:8086 mvn -q compile exec:java</pre>
 */
public final class Visits {
  public static void main(String[] arguments) throws IOException {
    if (System.getenv("BIGTABLE_EMULATOR_HOST") == null) {
      throw new IllegalStateException(
          "set BIGTABLE_EMULATOR_HOST to the address of the server's --bigtable");
    }
    BigtableDataSettings settings = BigtableDataSettings.newBuilder()
                                        .setProjectId("example")
                                        .setInstanceId("java")
                                        .setMetricsProvider(NoopMetricsProvider.INSTANCE)
                                        .disableInternalMetrics()
                                        .build();
    TableId pages = TableId.of("pages");
    try (BigtableTableAdminClient admin = BigtableTableAdminClient.create("example", "java");
        BigtableDataClient client = BigtableDataClient.create(settings)) {
      admin.createTable(
          CreateTableRequest.of("pages").addFamily("page", GCRules.GCRULES.maxVersions(1)));
      for (String page : List.of("/home", "/about", "/home")) {
        client.readModifyWriteRow(
            ReadModifyWriteRow.create(pages, page).increment("page", "visits", 1));
      }
      for (Row row : client.readRows(Query.create(pages).prefix("/"))) {
        long visits = row.getCells().get(0).getValue().asReadOnlyByteBuffer().getLong();
        System.out.println(row.getKey().toStringUtf8() + " " + visits);
      }
      admin.deleteTable("pages");
    }
  }
}
