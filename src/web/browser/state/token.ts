// The device's token. It is in IndexedDB because a cookie would go to every other port of this host too.

function inStore<T>(mode: IDBTransactionMode, act: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("radar", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("device");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("device", mode);
      const request = act(transaction.objectStore("device"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

export const readToken = (): Promise<string | undefined> => inStore("readonly", (store) => store.get("token"));
export const writeToken = (token: string): Promise<unknown> =>
  inStore("readwrite", (store) => store.put(token, "token"));
export const forgetToken = (): Promise<unknown> => inStore("readwrite", (store) => store.delete("token"));
