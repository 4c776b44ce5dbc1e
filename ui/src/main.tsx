import { render } from "preact";
import { useEffect, useErrorBoundary, useRef, useState } from "preact/hooks";
import logo from "../../src/main/resources/dev/warpline/view/icon.svg";
import { type Answer, asFailure, ask, showEdition, unpackSaved, useResponse } from "./api";
import { FONT } from "./canvas";
import { CameFrom } from "./compare/CameFrom";
import { Following } from "./follow";
import { useKeys } from "./keys";
import { PAGES, type Page } from "./pages";
import { Help } from "./parts/Help";
import { Icon, IconButton } from "./parts/Icon";
import { TroubleTag, useOverview } from "./parts/Outcome";
import { Await, Failed, Prose } from "./parts/States";
import type { Contents } from "./responses";
import { type PageProps, resume, useRoute } from "./route";
import { followTheme, toggleTheme } from "./theme";
import "./styles/all.css";

function Guarded({ page, ...props }: PageProps & { page: Page }) {
  const [error] = useErrorBoundary();
  return error ? <Failed failure={asFailure(error)} /> : <page.component {...props} />;
}

/** With how its run ended, on every page. */
function TraceName({ trace, name }: { trace: number; name: string | undefined }) {
  const overview = useOverview(trace);
  return (
    <>
      <span class="clip" title={name}>
        {name}
      </span>
      {overview?.estimated && <span class="tag">Estimates</span>}
      <TroubleTag outcome={overview?.outcome} />
    </>
  );
}

function Viewer({ contents }: { contents: Contents }) {
  const asked = useRoute();
  const route = asked.trace < contents.traces.length ? asked : { ...asked, trace: 0 };
  const help = useRef<HTMLDialogElement>(null);
  const notes = useResponse<string[]>("notes", {}).value ?? [];
  // A job's ranks may appear after the page has opened.
  const hasRanks = useResponse<boolean>("job", contents.edition ? { trace: 0 } : undefined).value ?? contents.hasRanks;
  const pages = PAGES.filter((page) => page.shown?.({ ...contents, hasRanks }) ?? true);
  const page = pages.find(({ name }) => name === route.page) ?? (pages[0] as Page);
  useEffect(() => {
    document.title = `${page.title} · ${contents.traces[route.trace]} · Warpline`;
  });
  useKeys({
    ...Object.fromEntries(pages.map(({ name }, i) => [i + 1, () => location.assign(resume(name, route.trace))])),
    t: toggleTheme,
    "?": () => help.current?.showModal(),
  });
  return (
    <>
      <header class={contents.traces.length > 1 ? "top two" : "top"}>
        <span class="brand">
          <img src={logo} alt="" />
          <span>Warpline</span>
        </span>
        <nav aria-label="Pages">
          {pages.map(({ name, title, icon }) => (
            <a
              key={name}
              href={resume(name, route.trace)}
              title={title}
              aria-current={name === page.name ? "page" : undefined}
            >
              <Icon name={icon} />
              <span>{title}</span>
            </a>
          ))}
        </nav>
        <nav class="traces" aria-label="Traces">
          {contents.traces.length === 1 ? (
            <a href={resume("overview", 0)}>
              <TraceName trace={0} name={contents.traces[0]} />
            </a>
          ) : (
            contents.traces.map((name, trace) => (
              <a
                key={trace}
                href={resume(page.name === "compare" ? "overview" : page.name, trace)}
                aria-current={page.name !== "compare" && trace === route.trace}
              >
                <b class="side">{"AB"[trace]}</b>
                <TraceName trace={trace} name={name} />
              </a>
            ))
          )}
        </nav>
        {contents.edition && <Following first={contents.edition} />}
        <IconButton icon="keyboard" label="Keys (?)" onClick={() => help.current?.showModal()} />
        <IconButton icon="theme" label="Light or dark (T)" onClick={toggleTheme} />
      </header>
      {notes.length > 0 && (
        <p class="banner" role="note">
          <Icon name="note" />
          <span>
            <Prose text={notes.join(" ")} />
          </span>
        </p>
      )}
      <CameFrom route={route} />
      <main>
        <Guarded key={page.name + route.trace} page={page} route={route} contents={contents} />
      </main>
      <Help dialog={help} />
    </>
  );
}

function App() {
  const [answer, setAnswer] = useState<Answer<Contents>>({});
  useEffect(() => {
    unpackSaved()
      .then(() => ask<Contents>("contents", {}))
      .then(
        (value) => {
          showEdition(value.edition?.number);
          setAnswer({ value });
        },
        (reason) => setAnswer({ failure: asFailure(reason) }),
      );
  }, []);
  return <Await answer={answer}>{(contents) => <Viewer contents={contents} />}</Await>;
}

followTheme();
// A canvas is not drawn again when a font arrives.
document.fonts.load(FONT).finally(() => render(<App />, document.body.appendChild(document.createElement("div"))));
