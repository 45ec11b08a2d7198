// Follows the library's status, and shows indexing and failures in the header.

import { get } from "./api.js";
import { counted } from "./dom.js";

const BUSY_MILLISECONDS = 1000;
const IDLE_MILLISECONDS = 4000;
const pill = document.getElementById("activity");

export function watchStatus(onStatus) {
  async function poll() {
    const status = document.hidden ? null : await get("status").catch(() => null);
    if (status) {
      showActivity(status);
      onStatus(status);
    }
    setTimeout(poll, status?.pending ? BUSY_MILLISECONDS : IDLE_MILLISECONDS);
  }
  poll();
}

function showActivity({ pending, failed_count: failed }) {
  pill.hidden = !pending && !failed;
  pill.classList.toggle("bad", !pending);
  pill.textContent = pending ? `Indexing ${counted(pending, "file")}` : `${failed.toLocaleString("en")} failed`;
}
