package org.hypertable.thrift;

/** The constants of the CellsSerialized format, which docs/thrift.md describes. */
public final class SerializedCellsFlag {
  public static final int VERSION = 1;

  // The bits of the terminator.
  public static final byte EOB = 0x01;
  public static final byte EOS = 0x02;
  public static final byte FLUSH = 0x04;

  // The bits of a cell's control byte.
  public static final byte REV_IS_TS = 0x10;
  public static final byte AUTO_TIMESTAMP = 0x20;
  public static final byte HAVE_TIMESTAMP = 0x40;
  public static final byte HAVE_REVISION = (byte) 0x80;

  /** The timestamp that asks the server for one. */
  public static final long AUTO_ASSIGN = Long.MIN_VALUE + 2;

  public static final byte FLAG_DELETE_ROW = 0;
  public static final byte FLAG_DELETE_COLUMN_FAMILY = 1;
  public static final byte FLAG_DELETE_CELL = 2;
  public static final byte FLAG_DELETE_CELL_VERSION = 3;
  public static final byte FLAG_INSERT = (byte) 255;

  private SerializedCellsFlag() {}
}
