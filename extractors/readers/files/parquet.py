"""A crawl dump in Parquet. Its rows are those of a dump in JSON Lines, and count as lines."""

from collections.abc import Iterator

from extractors.errors import NotTextError, SourceError
from extractors.model.record import Note
from extractors.readers.files import crawl_dump, own_output
from extractors.readers.files.json_values import JsonObject
from extractors.readers.source_file import SourceFile

_COLUMNS = ["text", "url", "metadata.url"]
_ROWS_PER_BATCH = 64


def fits(source: SourceFile) -> bool:
    return source.head.startswith(b"PAR1") and not source.head[4:5].decode("latin-1").isprintable()


def read(source: SourceFile) -> Iterator[crawl_dump.UnreadPage | Note]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise SourceError("reading Parquet needs an extra. In kg's clone, run: pip install '.[parquet]'") from error

    try:
        with source.unpacked() as stream:
            file = pyarrow.parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
            if own_output.has_own_headings(file.schema_arrow.names):
                raise NotTextError(own_output.REASON)
            if "text" not in file.schema_arrow.names:
                yield Note(
                    "skipped", 'a Parquet file without the column "text", so not a crawl dump. Save a table as CSV'
                )
                return
            batches = file.iter_batches(_ROWS_PER_BATCH, columns=_COLUMNS, use_threads=False)
            rows = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                if crawl_dump.fits(row):
                    yield crawl_dump.page_of_row(source.name, JsonObject(row, number, number, None))
                else:
                    yield crawl_dump.OTHER_ROW
    except (pyarrow.ArrowException, UnicodeError) as error:
        raise SourceError(f"the Parquet file is cut off or damaged ({error})") from error
