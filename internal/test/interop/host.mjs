// The page's half of a chat client: the official app bridge, around a sandboxed frame. view.mjs bundles it.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

// What MCP Apps has a host allow a view that asks for nothing.
const policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

window.mount = async (html, theme) => {
  const frame = document.createElement("iframe");
  frame.sandbox = "allow-scripts";
  frame.csp = policy;
  frame.style = "display: block; width: 100%; height: 0; border: 0";
  document.body.style.margin = 0;
  document.body.replaceChildren(frame);

  await window.bridge?.close();
  const bridge = new AppBridge(null, { name: "test", version: "1" }, { openLinks: {} }, { hostContext: { theme } });
  window.bridge = bridge;
  bridge.onerror = (error) => console.error(error.message);
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  bridge.onopenlink = ({ url }) => window.openLink(url);
  bridge.oncalltool = () => console.error("the view called a tool");
  const ready = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
  await ready;
};
