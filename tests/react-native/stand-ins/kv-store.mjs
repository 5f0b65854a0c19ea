// A stand-in for `expo-sqlite/kv-store`.

export default {
  getItemSync: (key) => localStorage.getItem(key),
  setItemSync: (key, value) => localStorage.setItem(key, value),
};
