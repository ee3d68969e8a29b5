import { createRoot } from "react-dom/client";
import { Contact } from "./Contact.tsx";
import { Header } from "./Header.jsx";
import { Wools } from "./Wools.jsx";

const Page = location.pathname.includes("contact") ? Contact : Wools;

createRoot(document.getElementById("app")).render(
  <>
    <Header shop={DATA.shop} />
    <main>
      <Page {...DATA} />
    </main>
  </>,
);
