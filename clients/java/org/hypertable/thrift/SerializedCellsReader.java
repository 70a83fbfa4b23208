package org.hypertable.thrift;

import static org.hypertable.thrift.SerializedCellsFlag.*;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Reads a CellsSerialized buffer. A damaged one throws IllegalArgumentException. Not thread-safe.
 */
public final class SerializedCellsReader {
  private ByteBuffer rest;
  private byte control;
  private byte[] row;
  private byte[] family;
  private byte[] qualifier;
  private byte[] value;
  private long timestamp;
  private byte flag;

  /** Given null, it has no cells until it is reset. */
  public SerializedCellsReader(byte[] buffer) {
    control = EOB;
    if (buffer != null)
      reset(buffer);
  }

  public void reset(byte[] buffer) {
    reset(ByteBuffer.wrap(buffer));
  }

  /** Reads the buffer's remaining bytes, and leaves its position alone. */
  public void reset(ByteBuffer buffer) {
    rest = buffer.slice().order(ByteOrder.LITTLE_ENDIAN);
    control = 0;
    row = null;
    require(having(Integer.BYTES).getInt() == VERSION, "are not of version 1");
  }

  /** Moves to the next cell, or returns false at the terminator. */
  public boolean next() {
    if (!has(EOB))
      control = having(1).get();
    if (has(EOB))
      return false;
    if (has(HAVE_TIMESTAMP)) {
      timestamp = having(Long.BYTES).getLong();
    } else if (has(AUTO_TIMESTAMP)) {
      timestamp = AUTO_ASSIGN;
    } else {
      require(row != null, "start without a timestamp");
    }
    if (has(HAVE_REVISION) && !has(REV_IS_TS))
      take(Long.BYTES);
    byte[] newRow = takeText();
    if (newRow.length != 0)
      row = newRow;
    require(row != null, "start without a row key");
    family = takeText();
    qualifier = takeText();
    value = take(having(Integer.BYTES).getInt());
    flag = having(1).get();
    return true;
  }

  public byte[] get_row() {
    return row;
  }

  public byte[] get_column_family() {
    return family;
  }

  public byte[] get_column_qualifier() {
    return qualifier;
  }

  public byte[] get_value() {
    return value;
  }

  public long get_timestamp() {
    return timestamp;
  }

  public byte get_flag() {
    return flag;
  }

  /** Whether the scan is over. It is known once next() has returned false. */
  public boolean eos() {
    return has(EOS);
  }

  private boolean has(byte bit) {
    return (control & bit) != 0;
  }

  private static void require(boolean holds, String problem) {
    if (!holds)
      throw new IllegalArgumentException("the serialized cells " + problem);
  }

  private ByteBuffer having(int size) {
    require(size >= 0 && size <= rest.remaining(), "end before their terminator");
    return rest;
  }

  private byte[] take(int size) {
    having(size);
    byte[] bytes = new byte[size];
    rest.get(bytes);
    return bytes;
  }

  private byte[] takeText() {
    int size = 0;
    while (having(size + 1).get(rest.position() + size) != 0) size++;
    byte[] text = take(size);
    rest.get();
    return text;
  }
}
