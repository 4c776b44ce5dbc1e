import { isSaved } from "../api";
import { sentence } from "../format";
import { Empty } from "../parts/States";
import { link, type PageProps } from "../route";
import { Report } from "./Report";
import { ScreenReport } from "./ScreenReport";
import { SqlBox } from "./SqlBox";

const titleOf = (name: string) =>
  sentence(name.replaceAll("-", " ").replace(/^(gpu|api)/, (word) => word.toUpperCase()));

export function ReportsPage({ route, contents }: PageProps) {
  const name = route.get("name") ?? "kernels";
  const report = contents.reports.find((one) => one.name === name);
  const entry = (target: string, title: string, hint: string) => (
    <a
      key={target}
      href={link("reports", { name: target, span: route.get("span") })}
      title={hint}
      aria-current={target === name}
    >
      {title}
    </a>
  );
  return (
    <div class="split">
      <nav class="side-list" aria-label="Reports">
        {!isSaved && entry("sql", "SQL", "Ask a question of your own")}
        <h2>Reports</h2>
        {contents.reports.map((one) => entry(one.name, titleOf(one.name), one.question))}
      </nav>
      {report?.hasScreen ? (
        <ScreenReport key={name} route={route} {...report} />
      ) : report ? (
        <Report key={name} route={route} {...report} />
      ) : name === "sql" ? (
        <SqlBox route={route} />
      ) : (
        <Empty icon="reports" title={`There is no report named ${name}.`} hint="Choose one on the left." />
      )}
    </div>
  );
}
