/** Bloom filters and bitmaps for billions of keys, outside the Java heap. */
module bitsift {
    exports bitsift;
}
