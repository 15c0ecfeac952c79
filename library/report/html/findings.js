// The table of findings, which sorts and filters.

const ROWS_AT_FIRST = 10;
const ROWS_AT_ONCE = 1000;

function whereOf(finding) {
  const names = finding.ports.slice(0, 2).map(portName);
  if (finding.ports.length > 2) return `${names[0]} and ${finding.ports.length - 1} more`;
  return names.join(cablesOf(finding.ports).length ? " ↔ " : ", ");
}

const COLUMNS = {
  Severity: bySeverity,
  Code: (a, b) => naturally(a.code, b.code),
  Where: (a, b) => !a.where - !b.where || naturally(a.where, b.where),
  Message: (a, b) => naturally(a.message, b.message),
};

function findingRow(finding) {
  const isPlaced = finding.ports.length > 0;
  // A drag that selects text to copy also ends in a click.
  const click = () => { if (getSelection().isCollapsed) selectPlaces("finding", finding); };
  return html("tr", isPlaced ? {class: "placed", click} : {},
    html("td", {class: "tight"}, badge(finding.severity)),
    html("td", {class: "tight"}, finding.code),
    html("td", {class: "where"}, isPlaced && link(finding.where)),
    html("td", {}, finding.message, finding.notes.map(note => html("div", {class: "faint"}, note))));
}

class FindingsTable {
  constructor() {
    Object.assign(this, {column: "Severity", direction: 1, words: [], code: "", hidden: new Set(), most: ROWS_AT_FIRST});
    for (const finding of report.findings) {
      finding.where = whereOf(finding);
      const names = finding.ports.flatMap(port => [portName(port), port.node.name + portSuffix(port)]);
      finding.text = [finding.code, finding.message, ...finding.notes, ...names].join(" ").toLowerCase();
    }
    this.table = table(Object.keys(COLUMNS).map(name => html("button", {click: () => this.sortBy(name)}, name)), []);
    this.status = html("p", {class: "faint", role: "status"});
    addEventListener("beforeprint", () => this.update({most: Math.max(this.most, ROWS_AT_ONCE)}));
    this.update({});
  }

  sortBy(column) {
    this.update({column, direction: column === this.column ? -this.direction : 1});
  }

  matches(finding) {
    return !this.hidden.has(finding.severity) && (!this.code || finding.code === this.code) &&
      this.words.every(word => finding.text.includes(word));
  }

  update(changes) {
    Object.assign(this, changes);
    const matching = report.findings.filter(finding => this.matches(finding))
      .sort((a, b) => this.direction * COLUMNS[this.column](a, b));
    const shown = matching.slice(0, this.most);
    const rest = matching.length - shown.length;
    refill(this.table.tBodies[0], shown.map(findingRow));
    refill(this.status, shown.length < report.findings.length &&
      `Showing ${numbers.format(shown.length)} of ${count(report.findings.length, "finding")}. `,
      rest > 0 && link(`Show ${Math.min(rest, ROWS_AT_ONCE)} more`, () => this.update({most: this.most + ROWS_AT_ONCE})));
    for (const heading of this.table.tHead.rows[0].cells) {
      const order = this.direction > 0 ? "ascending" : "descending";
      heading.setAttribute("aria-sort", heading.textContent === this.column ? order : "none");
    }
  }

  severityToggle([severity, findings]) {
    const change = event => {
      this.hidden[event.target.checked ? "delete" : "add"](severity);
      this.update({});
    };
    const text = severity === "known" ? `${findings.length} known` : count(findings.length, severity);
    return html("label", {}, html("input", {type: "checkbox", checked: "", name: severity, change}), badge(severity, text));
  }

  controls() {
    const codes = [...grouped(report.findings, finding => finding.code)];
    return html("div", {class: "controls"},
      [...grouped(report.findings, finding => finding.severity)].map(group => this.severityToggle(group)),
      html("select", {"aria-label": "Kind", change: event => this.update({code: event.target.value})},
        html("option", {value: ""}, "All kinds"),
        codes.map(([code, all]) => html("option", {value: code}, `${all[0].kind ?? code} (${all.length})`))),
      html("input", {
        type: "search", placeholder: "Filter by name or word", "aria-label": "Filter",
        input: event => this.update({words: event.target.value.toLowerCase().split(/\s+/)}),
      }));
  }
}

function findingsSection() {
  const title = isDiff ? "Changes" : "Findings";
  if (!report.findings.length) return section("findings", title, html("p", {class: "faint"}, "None."));
  const findings = new FindingsTable();
  return section("findings", title, findings.controls(), findings.table, findings.status);
}
