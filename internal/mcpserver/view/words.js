// How the reader writes words, money and dates.

const locale = document.documentElement.lang;

const t = (english, spanish) => (locale.startsWith("es") ? spanish : english);

// Other currencies share a sign, most often the dollar's, so they keep their code.
const signed = ["CRC", "USD", "GTQ", "HNL", "NIO"];

// An amount is a decimal string, which Intl formats exactly.
function money(amount, currency) {
  if (amount == null) return t("unknown", "sin dato");
  if (!/^[A-Z]{3}$/.test(currency)) return String(amount);
  return new Intl.NumberFormat(locale, {
    style: "currency",
    currency,
    currencyDisplay: signed.includes(currency) ? "narrowSymbol" : "code",
    minimumFractionDigits: 2,
    trailingZeroDisplay: "stripIfInteger",
  }).format(amount);
}

const percent = (value) => `${new Intl.NumberFormat(locale, { maximumFractionDigits: 1 }).format(value)}%`;

// Dates are already the merchant's local ones, so they are read and written as UTC, which shifts nothing.
const dates = (parts) => new Intl.DateTimeFormat(locale, { ...parts, timeZone: "UTC" });
const day = (text) => new Date(text.slice(0, 10));

function period({ start, end }) {
  return dates({ day: "numeric", month: "short", year: "numeric" }).formatRange(day(start), day(end));
}

const weekdays = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

// A bar's key is a weekday, a date, a month or an hour.
function barLabel(key) {
  if (weekdays.includes(key)) {
    const firstMonday = 5; // of January 1970
    return dates({ weekday: "short" }).format(Date.UTC(1970, 0, firstMonday + weekdays.indexOf(key)));
  }
  if (/^\d{4}-\d\d-\d\d$/.test(key)) return dates({ day: "numeric", month: "short" }).format(day(key));
  if (/^\d{4}-\d\d$/.test(key)) return dates({ month: "short", year: "2-digit" }).format(day(key));
  return /^\d\d?$/.test(key) ? `${key}:00` : key;
}

const saleCount = (count) => (count === 1 ? t("1 sale", "1 venta") : t(`${count} sales`, `${count} ventas`));
const days = (count) => (count === 1 ? t("1 day", "1 día") : t(`${count} days`, `${count} días`));

