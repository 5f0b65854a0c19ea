// The page calls /api. The key is added here, so it never reaches the page.
const { OPENAI_BASE_URL = "http://127.0.0.1:4173/api/llm", OPENAI_API_KEY } = process.env;
const api = {
  target: OPENAI_BASE_URL,
  changeOrigin: true,
  rewrite: (path) => path.replace("/api", ""),
  headers: OPENAI_API_KEY ? { authorization: `Bearer ${OPENAI_API_KEY}` } : {},
};

export default { server: { proxy: { "/api": api } } };
