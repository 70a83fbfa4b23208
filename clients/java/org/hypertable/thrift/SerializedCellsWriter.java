package org.hypertable.thrift;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hypertable.thrift.SerializedCellsFlag.*;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Builds a CellsSerialized buffer: add cells, send buffer(), clear(). Text is written as UTF-8.
 * Not thread-safe.
 */
public final class SerializedCellsWriter {
  private final int limit;
  private ByteBuffer cells;
  private String lastRow;
  private byte terminator;

  public SerializedCellsWriter(int size) {
    this(size, false);
  }

  /** Unless it may grow, the buffer keeps within size bytes, or holds one larger cell alone. */
  public SerializedCellsWriter(int size, boolean grow) {
    limit = grow ? Integer.MAX_VALUE : size;
    cells = allocate(Math.max(size, Integer.BYTES + 1));
    clear();
  }

  public boolean add(
      String row, String family, String qualifier, long timestamp, ByteBuffer value) {
    return add(row, family, qualifier, timestamp, value, FLAG_INSERT);
  }

  /** Returns false, and adds nothing, if the buffer is full. All but the row may be null. */
  public boolean add(
      String row, String family, String qualifier, long timestamp, ByteBuffer value, byte flag) {
    if (row.isEmpty())
      throw new IllegalArgumentException("a serialized cell needs a row key");
    byte[] key =
        (text(row.equals(lastRow) ? "" : row) + text(family) + text(qualifier)).getBytes(UTF_8);
    ByteBuffer bytes = value == null ? allocate(0) : value.slice();
    boolean isAutomatic = timestamp == AUTO_ASSIGN;
    int fixed = 1 + (isAutomatic ? 0 : Long.BYTES) + Integer.BYTES + 1;
    int needed = Math.toIntExact(1L + cells.position() + fixed + key.length + bytes.remaining());
    if (needed > limit && !isEmpty())
      return false;
    if (needed > cells.capacity()) {
      cells = allocate(Math.max(needed, 2 * cells.position())).put(cells.flip());
    }
    cells.put(isAutomatic ? AUTO_TIMESTAMP : HAVE_TIMESTAMP);
    if (!isAutomatic)
      cells.putLong(timestamp);
    cells.put(key).putInt(bytes.remaining()).put(bytes).put(flag);
    lastRow = row;
    return true;
  }

  public boolean add_delete(String row) {
    return add(row, null, null, AUTO_ASSIGN, null, FLAG_DELETE_ROW);
  }

  /** Sets the bits of the terminator, such as FLUSH. */
  public void finalize(byte flags) {
    terminator = (byte) (EOB | flags);
  }

  /** Returns a view of the finished buffer, valid until the next change. */
  public ByteBuffer buffer() {
    cells.put(cells.position(), terminator);
    return ByteBuffer.wrap(cells.array(), 0, cells.position() + 1);
  }

  /** Returns a copy of it. */
  public byte[] array() {
    return Arrays.copyOf(cells.array(), buffer().limit());
  }

  public boolean isEmpty() {
    return lastRow == null;
  }

  public void clear() {
    cells.clear().putInt(VERSION);
    lastRow = null;
    terminator = EOB;
  }

  private static ByteBuffer allocate(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static String text(String part) {
    if (part == null)
      return "\0";
    if (part.indexOf(0) >= 0)
      throw new IllegalArgumentException("a key cannot hold a NUL");
    return part + "\0";
  }
}
