package bitsift;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;

/** A set in an object stream: the bytes of its file. Users store this name, so it never changes. */
final class SerialForm implements Serializable {
    private static final long serialVersionUID = 1;

    private transient BaseSet set;

    SerialForm(BaseSet set) {
        this.set = set;
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
        out.defaultWriteObject();
        set.writeTo(out);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        in.defaultReadObject();
        Handle handle = Storage.read(Storage.OWN_FORMAT, in, new Options());
        set = BaseSet.isBitmap(handle) ? new Bitmap(handle) : new BloomFilter(handle);
    }

    private Object readResolve() {
        return set;
    }
}
